"""A question that may not be over: nothing changes, and nothing leaves the machine."""

import asyncio
from unittest.mock import Mock

import pytest

from common.config.live import LiveConfig
from common.config.settings import Config, LlmSection, OnlineSection
from common.hosts.pool import HostPool
from common.messages.brain import Context, Exchange, Prime, Think
from common.network.llm_client import open_llm
from services.brain.engine import Brain
from services.brain.ledger import Ledger
from services.brain.llm.backend import LlmBackend, LlmPool
from services.brain.llm.chat import ChatClient
from services.brain.skills import SKILLS
from tests.support import tally
from tests.support.loopback import tool_call


@pytest.fixture
def ledger(home):
    return Ledger(home)


@pytest.fixture
async def brain(home, llm, outside, ledger, intents):
    """The model is `llm` whatever the config says, so that no other host is ever called."""
    online = OnlineSection(weather=True, forecast_url=outside.url, geocoding_url=outside.url)
    home.config_file.write_text(
        "[online]\n" + "".join(f'{key} = "{value}"\n' for key, value in online if value)
    )
    section = LlmSection(url=llm.url, context=8192)
    async with open_llm(home, section) as http:

        async def load():
            return intents

        def brain(url=llm.url, host_pool=None):
            live_config = LiveConfig(home, Config(llm=LlmSection(url=url), online=online))
            backend = LlmBackend(ChatClient(http, section), lambda: None)
            models = LlmPool(backend, host_pool or HostPool(live_config), live_config.at_start.llm)
            return Brain([tally.SKILL, *SKILLS], models, ledger, live_config, intents=load)

        yield brain


async def hold(brain, text):
    """The answer's task, once it is over or waiting, and the way to release it."""
    waiting, release = asyncio.Event(), asyncio.Event()

    async def released():
        waiting.set()
        await release.wait()

    request = Think(text=text, key="k", commit=True, held=True, context=Context(device="d"))
    task = asyncio.create_task(brain.think(request, lambda _: None, released))
    task.add_done_callback(lambda _: waiting.set())
    await waiting.wait()
    return task, release.set


@pytest.mark.parametrize("text", ["What time is it?", "Why do cats purr?"])
async def test_what_has_no_effect_is_answered_at_once(brain, text):
    task, _ = await hold(brain(), text)
    assert task.result().text


@pytest.mark.parametrize("text", ["Add one", "Add one more to the tally"])
async def test_an_action_waits_whoever_asks_for_it(brain, llm, ledger, text):
    llm.rounds = [tool_call("tally_add", {})]
    task, release = await hold(brain(), text)
    assert (task.done(), ledger.stored_answer("d", "k")) == (False, None)
    release()
    assert (await task).text == "That makes 1."


async def test_a_forecast_waits(brain, outside):
    task, release = await hold(brain(), "Is it snowing in Paris?")
    assert (task.done(), outside.asked) == (False, [])
    release()
    assert "not snowing" in (await task).text


async def test_a_model_on_another_machine_waits(brain, llm):
    task, release = await hold(brain("http://llm.invalid/v1"), "Why do cats purr?")
    assert (task.done(), llm.requests) == (False, [])
    release()
    assert (await task).text == "Hello there."


async def test_only_the_bundled_model_is_primed_and_with_the_next_prompts_start(brain, llm):
    history = [Exchange(question="Cats?", answer="They purr.")]
    await brain().prime(Prime(history=history))
    assert llm.bodies == []
    await (bundled := brain("")).prime(Prime(history=history))
    await bundled.think(Think(text="Dogs?", history=history, commit=True), lambda _: None)
    primed, asked = llm.bodies
    assert primed["messages"][:-1] == asked["messages"][:-1]


async def test_a_server_outside_is_not_primed_while_a_host_is_busy(brain, llm):
    asked = asyncio.Event()

    async def never_answer(*_):
        asked.set()
        await asyncio.Event().wait()

    host = Mock(entry=Mock(speed=1), state=None, requester=Mock(call=never_answer))
    shared = brain(host_pool=Mock(hosts=[host], serving=lambda _: [host]))
    on_the_host = asyncio.create_task(shared.prime(Prime(session="kitchen")))
    await asked.wait()
    await shared.prime(Prime(session="hall", history=[Exchange(question="Cats?", answer="Yes.")]))
    on_the_host.cancel()
    assert llm.bodies == []
