"""The running homes that tests share. Each test process starts only those that it needs.

`tests/e2e/conftest.py` gives `_house` and `speech` the real models.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.stack import all_ready
from inglenook.eval.temp_home import clear_store, dump_store
from tests.support import mcp_calls
from tests.support.loopback import LlmServer, free_port
from tests.support.page import add_config
from tests.support.stack import PASSWORD, Stack
from tests.support.tones import as_tones
from tests.support.waiting import synced

NEVER_ASLEEP = 'home.zone = "UTC"\nhome.sleep_from = "0:00"\nhome.sleep_until = "0:00"\n'


def run_apart(coroutine):
    """On a loop of its own, so that a fixture suits tests on any loop, or on none."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, asyncio.wait_for(coroutine, 60)).result()


def bridge_settings(stack):
    """The lines of config that turn all of the bridge on, and add an MCP server."""
    stack.mcp_log, stack.satellite_port = stack.home.config_file.with_name("calls"), free_port()
    return f"""
        bridge.wyoming = true
        bridge.openai = true
        bridge.host = "127.0.0.1"
        bridge.wyoming_port = 0
        bridge.allow = ["127.0.0.4"]
        bridge.satellites.Shed = "127.0.0.1:{stack.satellite_port}"
        llm.context = 8192
        mcp.home.command = {json.dumps(mcp_calls.command(stack.mcp_log))}
        mcp.home.safe = {json.dumps(mcp_calls.TOOLS["safe"])}
        mcp.home.allow = {json.dumps(mcp_calls.TOOLS["allow"])}
    """


def settle(stack):
    """Undoes what the last test may have done to its services."""
    run_apart(all_ready(stack.home))
    for streak in stack.home.runtime.glob("*.streak"):
        streak.unlink(missing_ok=True)  # one test's kills must not slow the next one's restarts


async def forget_all(stack):
    """Clears what the skills have stored, so that nothing rings on into the next test."""
    await all_ready(stack.home)
    if any(dump_store(stack.home)):
        clear_store(stack.home)
        async with stack.client() as client:
            await synced(client, lambda sync: not any((sync.timers, sync.alarms, sync.lists)))


@pytest.fixture(scope="session")
def speech():
    """Gives the samples of a text, as the scripted hearing understands it."""
    return as_tones


@pytest.fixture(scope="session")
def _house(tmp_path_factory):
    with LlmServer() as llm, Stack(tmp_path_factory.mktemp("house")) as stack:
        yield stack.script(llm, stack.swap("brain", "tests.support.tally")).up().open_to_the_house()


@pytest.fixture
def house(_house):
    """A home with a password, which a test may break. What the test changes is put back.

    Its model is the script in `house.llm`, and its brain has the `tally` skill.
    """
    _house.llm.reset()
    settle(_house)
    config = _house.home.config_file.read_text()
    yield _house.find_addresses()
    _house.home.config_file.write_text(config)
    _house.home.persona_file.unlink(missing_ok=True)
    run_apart(forget_all(_house))


@pytest.fixture
def kitchen(house):
    """The house, never asleep."""
    add_config(house, NEVER_ASLEEP)
    return house


@pytest.fixture
def owner(house):
    with house.open_to_the_house().https() as client:
        client.post("/admin/api/session", json={"password": PASSWORD}).raise_for_status()
        yield client


@pytest.fixture(scope="session")
def _bridged(tmp_path_factory):
    with LlmServer() as llm, Stack(tmp_path_factory.mktemp("bridged")) as stack:
        yield stack.script(llm, NEVER_ASLEEP + bridge_settings(stack)).up()


@pytest.fixture
def bridged(_bridged):
    """A scripted home with all of the bridge on, and an MCP server."""
    _bridged.llm.reset()
    _bridged.mcp_log.unlink(missing_ok=True)
    settle(_bridged)
    yield _bridged
    run_apart(forget_all(_bridged))
