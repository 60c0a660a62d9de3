"""Starts the brain service: builds its parts, and serves their requests on the bus."""

import asyncio
from contextlib import suppress

from common.bus.jobs import Job
from common.bus.watchdog_check import guard_watchdog
from common.bus.worker import Worker
from common.config.live import LiveConfig
from common.config.watcher import watch_config
from common.hosts.pool import HostPool
from common.messages import board
from common.messages.brain import Answer, CheckLlm, LlmState, Perform, Prime, Primed, Think, WarmLlm
from common.network.llm_client import open_llm
from common.runtime.process_record import ProcessRecord
from common.service import Service, run_service
from services.brain.engine import Brain
from services.brain.guards.reasoning import ReasoningRecord
from services.brain.ledger import Ledger
from services.brain.llm.backend import LlmBackend, LlmPool, sentence_limit
from services.brain.llm.chat import ChatClient
from services.brain.llm.errors import LlmFailed
from services.brain.llm.slots import SlotCache
from services.brain.mcp.client import McpClient
from services.brain.mcp.skills import skill_of
from services.brain.plugins import with_installed
from services.brain.scheduling.board_publisher import BoardPublisher
from services.brain.skills import SKILLS
from services.brain.understanding.intents import ClassifierLoader

# All but the first load a large library, so a restart in mid-turn skips them.
_WARM_UPS = ("What time is it?", "Two feet in inches", "Time in Tokyo", "When is Diwali?")
_KEEP_WARM_S = 2.0  # how soon a restart of the bundled server is noticed
_KEEP_LOADED_S = 60.0


async def serve(service: Service) -> None:
    home, config = service.home, service.config
    async with open_llm(home, config.llm) as http:
        chat = ChatClient(http, config.llm)
        backend = local_backend(service, chat)
        ledger, live_config = Ledger(home), LiveConfig(home, config)
        host_pool = HostPool(live_config)
        models = LlmPool(backend, host_pool, config.llm)
        servers = [McpClient(home, name, section) for name, section in config.mcp.items()]
        skills = [*with_installed(SKILLS), *map(skill_of, servers)]
        intents = ClassifierLoader(home, config)
        brain = Brain(skills, models, ledger, live_config, intents=intents.get)
        publisher = BoardPublisher(ledger, live_config)
        await publisher.clean_up()
        warming = asyncio.Lock()

        async def check_llm(*_: object) -> LlmState:
            return LlmState(ready=models.has_host or await chat.is_ready())

        async def warm_llm(*_: object) -> LlmState:
            with suppress(LlmFailed):
                async with warming:
                    await brain.warm_up()
                return LlmState(ready=True)
            return LlmState(ready=False)

        async def keep_warm() -> None:
            while True:
                await warm_llm()
                await asyncio.sleep(_KEEP_LOADED_S if config.llm.url else _KEEP_WARM_S)

        async def think(request: Think, job: Job) -> Answer:
            emit = job.emit if request.stream else lambda _: job.checkpoint()
            return await brain.think(request, emit, job.released.wait)

        async def prime(request: Prime, _: Job) -> Primed:
            await brain.prime(request)
            return Primed()

        is_restart = ProcessRecord.read(home, service.name).starts > 1
        for question in _WARM_UPS[:1] if is_restart else _WARM_UPS:
            await brain.think(Think(text=question), lambda _: None)
        service.report(model=None)
        worker = Worker(home, service.name)
        fallible: list[ClassifierLoader | McpClient] = [intents, *servers]
        worker.list_warnings = lambda: [part.problem for part in fallible if part.problem]
        worker.count_loads = lambda: int(intents.is_loaded)
        worker.on(Think, think)
        worker.on(Prime, prime)
        worker.on(CheckLlm, check_llm)
        worker.on(WarmLlm, warm_llm)
        worker.on(Perform, lambda request, _: brain.perform(request))
        serve_store(worker, publisher)
        await worker.serve(
            guard_watchdog(home),
            watch_config(live_config),
            host_pool.follow(),
            *(server.stay_connected() for server in servers),
            publisher.publish_changes(worker.events.publish),
            keep_warm(),
        )


def serve_store(worker: Worker, publisher: BoardPublisher) -> None:
    async def read_board(*_: object) -> board.Board:
        return publisher.board()

    async def read_lists(request: board.ReadLists, _: Job) -> board.Lists:
        return publisher.lists(request.name)

    async def read_memories(request: board.ReadMemories, _: Job) -> board.Memories:
        return publisher.memories(request.search)

    worker.on(board.ReadBoard, read_board)
    worker.on(board.ReadLists, read_lists)
    worker.on(board.ReadMemories, read_memories)
    worker.on(board.MarkAnnounced, lambda request, _: publisher.mark_announced(request.keys))


def local_backend(service: Service, chat: ChatClient) -> LlmBackend:
    home = service.home
    if service.config.llm.url:
        reasoning = ReasoningRecord(home.runtime / "llm.plain")
        return LlmBackend(chat, lambda: None, reasoning_record=reasoning)

    def record() -> ProcessRecord:
        """Read on each use, since the bundled server may start long after the brain."""
        return ProcessRecord.read(home, "llm")

    return LlmBackend(
        chat,
        lambda: sentence_limit(record().model),
        will_return=lambda: record().starts > 0,
        is_on_a_cpu=lambda: record().device in (None, "cpu"),
        slots=SlotCache(home, chat),
    )


run_service("brain", lambda service: asyncio.run(serve(service)))
