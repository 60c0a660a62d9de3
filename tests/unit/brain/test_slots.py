"""The bundled server's caches, against a scripted one."""

import asyncio
import json

import httpx
import pytest

from common.config.live import LiveConfig
from common.config.settings import Config, LlmSection
from common.hosts.pool import HostPool
from common.messages.brain import Exchange, Prime, Think
from common.runtime.process_record import ProcessRecord
from services.brain.engine import Brain
from services.brain.ledger import Ledger
from services.brain.llm.backend import LlmBackend, LlmPool
from services.brain.llm.chat import ChatClient
from services.brain.llm.slots import SlotCache

HISTORY = [Exchange(question=f"Why {n}?", answer="Because it is so. " * 4) for n in range(6)]


class Bundled:
    """It reads twenty tokens a second. `done` lists what each slot was asked for."""

    def __init__(self, home):
        self.home, self.done, self.prompts, self.may_go_on = home, [], [], asyncio.Event()
        self.may_go_on.set()
        home.llm_prefixes.mkdir()

    def brain(self):
        http = httpx.AsyncClient(base_url="http://llm/v1", transport=httpx.MockTransport(self))
        chat, live_config = ChatClient(http, LlmSection()), LiveConfig(self.home, Config())
        backend = LlmBackend(chat, lambda: None, slots=SlotCache(self.home, chat))
        models = LlmPool(backend, HostPool(live_config), LlmSection())
        return Brain([], models, Ledger(self.home), live_config)

    def restart(self):
        record = ProcessRecord.read(self.home, "llm")
        record.starts += 1
        (self.home.runtime / "llm.json").write_text(record.model_dump_json())

    async def __call__(self, request):
        if request.method == "GET":
            return httpx.Response(200, json={"data": [{"id": "m"}], "total_slots": 2})
        body = json.loads(request.content)
        if action := request.url.params.get("action"):
            self.done.append(f"{action} {request.url.path[-1]}")
            (self.home.llm_prefixes / body["filename"]).touch()
            return httpx.Response(200)
        self.done.append(f"{body['messages'][-1]['content']} {body['id_slot']}")
        self.prompts.append([one["content"] for one in body["messages"][1::2]])
        await self.may_go_on.wait()
        event = {"choices": [{"delta": {"content": "So."}, "finish_reason": "stop"}]}
        event["timings"] = {"prompt_n": 100, "prompt_ms": 5000}
        return httpx.Response(200, text=f"data: {json.dumps(event)}\n\n")


@pytest.fixture
def server(home):
    return Bundled(home)


def ask(brain, session, history=(), text="How?"):
    request = Think(text=text, session=session, history=list(history), commit=True)
    return asyncio.create_task(brain.think(request, lambda _: None))


async def test_the_system_prompt_is_read_once_whoever_restarts(server, home):
    await server.brain().warm_up()
    await server.brain().warm_up()
    assert server.done == ["Hi 0", "save 0", "restore 1"]
    server.restart()
    await ask(server.brain(), "kitchen")
    assert server.done[3:] == ["restore 0", "How? 0"]
    home.persona_file.write_text("Your name is Pip.")
    await server.brain().warm_up()
    assert (server.done[5:], len(list(home.llm_prefixes.iterdir()))) == (server.done[:3], 1)


async def test_a_conversation_keeps_its_slot_and_a_newcomer_takes_the_idlest(server):
    await (brain := server.brain()).warm_up()
    for session in ("kitchen", "hall", "hall", "kitchen", "attic"):
        await ask(brain, session)
    assert [one[-1] for one in server.done[3:]] == list("01101")


async def test_history_is_kept_while_it_is_cached_and_cut_short_when_it_is_not(server):
    await (brain := server.brain()).warm_up()
    for at, exchange in enumerate(HISTORY):
        await ask(brain, "kitchen", HISTORY[:at], exchange.question)
    assert server.prompts[-1] == [one.question for one in HISTORY]
    server.restart()
    await ask(brain, "kitchen", HISTORY)
    assert server.prompts[-1] == ["Why 5?", "How?"]


async def test_a_tap_reads_nothing_while_another_device_is_answered(server):
    await (brain := server.brain()).warm_up()
    server.may_go_on.clear()
    reading = asyncio.create_task(brain.prime(Prime(session="hall", history=HISTORY)))
    while len(server.done) < 4:  # noqa: ASYNC110
        await asyncio.sleep(0)
    answering = ask(brain, "kitchen")
    await asyncio.wait_for(reading, 5)  # it gave way
    await asyncio.wait_for(brain.prime(Prime(session="attic", history=HISTORY)), 5)
    server.may_go_on.set()
    assert (await answering).text == "So."
    assert server.done[3:] == ["Hi 0", "How? 1"]
