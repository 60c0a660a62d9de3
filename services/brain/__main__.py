import asyncio

from common.bus.guard import guard_watchdog
from common.bus.jobs import Job
from common.bus.worker import Worker
from common.hosts.fleet import Fleet
from common.household import Household
from common.llm import open_llm
from common.messages import (
    Answer,
    Board,
    CheckLlm,
    Lists,
    LlmState,
    MarkTold,
    Memories,
    Perform,
    Prime,
    Primed,
    ReadBoard,
    ReadLists,
    ReadMemories,
    Think,
)
from common.record import Record
from common.service import Service, run_service
from services.brain.engine import Brain
from services.brain.keeper import Keeper
from services.brain.ledger import Ledger
from services.brain.llm.chat import Chat
from services.brain.llm.converse import Converser
from services.brain.llm.models import Models, sentence_limit
from services.brain.mcp.server import Server
from services.brain.mcp.skills import skill_of
from services.brain.plugins import with_installed
from services.brain.skills import SKILLS

# The later ones each load a library, which a restart in mid-turn cannot spare the time for.
_WARM_UPS = ("What time is it?", "Two feet in inches", "Time in Tokyo", "When is Diwali?")


async def serve(service: Service) -> None:
    home, config = service.home, service.config
    async with open_llm(home, config.llm) as http:
        chat = Chat(http, config.llm)
        converser = Converser(chat, lambda: bundled_limit(service), lambda: llm_exists(service))
        ledger, household = Ledger(home), Household(home, config)
        fleet = Fleet(household)
        models = Models(converser, fleet, config.llm)
        servers = [Server(home, name, section) for name, section in config.mcp.items()]
        skills = [*with_installed(SKILLS), *map(skill_of, servers)]
        brain = Brain(skills, models, ledger, household)
        keeper = Keeper(ledger, household)
        await keeper.tidy()

        async def check_llm(*_: object) -> LlmState:
            return LlmState(ready=models.has_host or await chat.is_ready())

        async def think(request: Think, job: Job) -> Answer:
            emit = job.emit if request.stream else lambda _: job.checkpoint()
            return await brain.think(request, emit, job.released.wait)

        async def prime(request: Prime, _: Job) -> Primed:
            await brain.prime(request)
            return Primed()

        is_restart = Record.read(home, service.name).starts > 1
        for question in _WARM_UPS[:1] if is_restart else _WARM_UPS:
            await brain.think(Think(text=question), lambda _: None)
        service.report(model=None)
        worker = Worker(home, service.name)
        worker.list_warnings = lambda: [
            *filter(None, (server.problem for server in servers)),
            *models.crowding,
        ]
        worker.on(Think, think)
        worker.on(Prime, prime)
        worker.on(CheckLlm, check_llm)
        worker.on(Perform, lambda request, _: brain.perform(request))
        serve_store(worker, keeper)
        await worker.serve(
            guard_watchdog(home),
            fleet.follow(),
            *(server.stay_connected() for server in servers),
            keeper.keep(worker.events.publish),
            *([] if config.llm.url else [brain.warm_up()]),
        )


def serve_store(worker: Worker, keeper: Keeper) -> None:
    async def read_board(*_: object) -> Board:
        return keeper.board()

    async def read_lists(request: ReadLists, _: Job) -> Lists:
        return keeper.lists(request.name)

    async def read_memories(request: ReadMemories, _: Job) -> Memories:
        return keeper.memories(request.search)

    worker.on(ReadBoard, read_board)
    worker.on(ReadLists, read_lists)
    worker.on(ReadMemories, read_memories)
    worker.on(MarkTold, lambda request, _: keeper.mark_told(request.keys))


def llm_exists(service: Service) -> bool:
    """The bundled one does not while its model is still being fetched."""
    return bool(service.config.llm.url or Record.read(service.home, "llm").starts)


def bundled_limit(service: Service) -> int | None:
    """The bundled model may start long after the brain does."""
    return sentence_limit(Record.read(service.home, "llm").model)


run_service("brain", lambda service: asyncio.run(serve(service)))
