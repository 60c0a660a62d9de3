"""The running stacks that the integration and browser tests share, and speech to put to it."""

import asyncio
import json
from functools import cache

import pytest
import zmq

from bench.trial import all_ready
from common.audio import MIC_RATE, VOICE_RATE, from_pcm, resample
from common.bus.codec import decode, encode
from common.messages import Synthesise
from inglenook.eval.throwaway import erase
from tests.support import mcp_calls
from tests.support.loopback import LlmServer, free_port
from tests.support.page import add_config
from tests.support.recordings import steady_piper
from tests.support.stack import CONFIG, PASSWORD, Stack
from tests.support.waiting import synced


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    # Characters that a config file or a shell might trip on.
    with Stack(tmp_path_factory.mktemp("Ann's 100% home; é")) as stack:
        # On a slow or busy machine, Piper would otherwise take Kokoro's place for later tests.
        stack.home.config_file.write_text(f"{CONFIG}voice.slowest_pace = 100\n")
        yield stack.up()


@pytest.fixture(scope="session")
def _fragile(tmp_path_factory):
    root = tmp_path_factory.mktemp("fragile")
    with LlmServer() as llm, Stack(root) as stack:
        stack.swap_brain("tests.support.tally")
        stack.llm = llm
        stack.configure(f'''
            voice.chain = ["piper"]
            llm.url = "{llm.url}"
            brain.python = "brain-python"
        ''')
        yield stack.up()


@pytest.fixture
async def fragile(_fragile):
    """A small stack to break: Piper, a scripted LLM as `llm`, and the `tally` skill."""
    _fragile.llm.reset()
    await asyncio.wait_for(all_ready(_fragile.home), 60)
    for streak in _fragile.home.runtime.glob("*.streak"):
        streak.unlink(missing_ok=True)  # one test's kills must not slow the next one's restarts
    return _fragile


@pytest.fixture
def house(fragile):
    """The fragile stack with a password. Its config and persona are put back afterwards."""
    config = fragile.home.config_file.read_text()
    yield fragile.open_to_the_house()
    fragile.home.config_file.write_text(config)
    fragile.home.persona_file.unlink(missing_ok=True)


@pytest.fixture
async def kitchen(house):
    """The house, never asleep. What is stored is cleared afterwards, so that nothing rings on."""
    add_config(house, 'home.zone = "UTC"', 'home.sleep_from = "0:00"', 'home.sleep_until = "0:00"')
    yield house
    await all_ready(house.home)
    erase(house.home)
    async with house.client() as client:
        await synced(client, lambda sync: not any((sync.timers, sync.alarms, sync.lists)))


@pytest.fixture(scope="session")
def _bridged(tmp_path_factory):
    root = tmp_path_factory.mktemp("bridged")
    with LlmServer() as llm, Stack(root) as stack:
        stack.llm, stack.mcp_log, stack.satellite_port = llm, root / "calls", free_port()
        stack.configure(f'''
            voice.chain = ["piper"]
            tts_piper.model = "{steady_piper(root)}"
            home = {{zone = "UTC", sleep_from = "0:00", sleep_until = "0:00"}}
            llm = {{url = "{llm.url}", context = 8192}}
            [bridge]
            wyoming = true
            openai = true
            host = "127.0.0.1"
            wyoming_port = 0
            allow = ["127.0.0.4"]
            satellites.Shed = "127.0.0.1:{stack.satellite_port}"
            [mcp.home]
            command = {json.dumps(mcp_calls.command(stack.mcp_log))}
            safe = {json.dumps(mcp_calls.TOOLS["safe"])}
            allow = {json.dumps(mcp_calls.TOOLS["allow"])}
        ''')
        yield stack.up()


@pytest.fixture
async def bridged(_bridged):
    """Piper and a scripted LLM, with all of the bridge on, and an MCP server."""
    _bridged.llm.reset()
    _bridged.mcp_log.unlink(missing_ok=True)
    await asyncio.wait_for(all_ready(_bridged.home), 60)
    for streak in _bridged.home.runtime.glob("*.streak"):
        streak.unlink(missing_ok=True)
    yield _bridged
    await all_ready(_bridged.home)
    erase(_bridged.home)


@pytest.fixture
def owner(house):
    with house.https() as client:
        client.post("/admin/api/session", json={"password": PASSWORD}).raise_for_status()
        yield client


@pytest.fixture(scope="session")
def speech(stack):
    """Gives the samples of a text in the stack's own voice, with no silence at either end."""

    @cache
    def voiced(text):
        with zmq.Context() as context, context.socket(zmq.REQ) as socket:
            socket.rcvtimeo = 60_000  # a restart of the voice loses the request
            socket.connect(stack.home.request_address("tts_kokoro"))
            socket.send(encode(Synthesise(text=text)))
            samples = from_pcm(decode(socket.recv()).pcm)
        (sounding,) = (abs(samples) > 0.005).nonzero()
        return samples[sounding[0] : sounding[-1]]

    return lambda text, rate=MIC_RATE: resample(voiced(text), VOICE_RATE, rate)
