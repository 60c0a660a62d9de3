"""The brain with a real MCP server, and a scripted model."""

import asyncio
import os
import signal
import subprocess
from contextlib import asynccontextmanager

import pytest

from common.config.integrations import McpServer
from common.messages.brain import Think
from services.brain.mcp.client import McpClient
from services.brain.mcp.skills import skill_of
from services.brain.mcp.tool import McpTool
from tests.support.loopback import free_port, tool_call
from tests.support.mcp_calls import TOOLS, calls, command
from tests.support.waiting import until

UNSURE = "I asked home to run bath, but I didn't hear back, so I'm not sure whether it happened."


@pytest.fixture
def log(tmp_path):
    return tmp_path / "calls"


@asynccontextmanager
async def connected(talk, home, name="home", **settings):
    server = McpClient(home, name, McpServer(**TOOLS | settings))
    talk.skills.append(skill_of(server))
    staying = asyncio.create_task(server.stay_connected())
    try:
        await until(lambda: server.tools or server.problem)
        yield server
    finally:
        staying.cancel()
        await asyncio.gather(staying, return_exceptions=True)


@pytest.fixture
async def server(talk, home, log):
    async with connected(talk, home, command=command(log), timeout_s=3) as server:
        yield server


def offered(llm):
    names = [tool["function"]["name"] for tool in llm.bodies[0]["tools"]]
    return {name for name in names if name.startswith("mcp_")}


async def test_only_allowed_tools_are_offered_or_run(talk, llm, server, log):
    llm.rounds = [tool_call("mcp_home_wipe_disk", {})]
    await talk.ask("Turn on the lamp, and wipe the disk")
    verbs = ("turn_on", "unlock_door", "run_bath", "lights", "get_diary")
    assert "mcp_home_turn_on" in offered(llm) <= {f"mcp_home_{verb}" for verb in verbs}
    assert calls(log) == []


async def test_what_is_said_of_a_safe_tool_comes_from_its_result(talk, llm, server, log):
    said = {}
    for name in ("kitchen light", "the moon", "all"):
        llm.rounds = [tool_call("mcp_home_turn_on", {"name": name})]
        said[name] = (await talk.ask(f"Turn on {name}")).text
    assert said == {
        "kitchen light": "Done.",
        "the moon": "Sorry, I asked home to turn on, but it couldn't.",
        "all": "I asked home to turn on, but only some of it worked.",
    }
    assert [call["name"] for call in calls(log)] == list(said)
    assert len(llm.bodies) == 3


async def test_wrong_arguments_go_back_to_the_model_and_not_to_the_server(talk, llm, server, log):
    for arguments in ({"name": 5}, {}, "[1]", {"name": "x", "n": 10**30}):
        llm.rounds = [tool_call("mcp_home_turn_on", arguments)]
        await talk.ask("Lights, please")
        assert "argument" in llm.bodies[-1]["messages"][-1]["content"]
    assert calls(log) == []


async def test_an_unsafe_tool_waits_for_a_yes_that_the_model_cannot_give(talk, llm, server, log):
    async def ask(**extra):
        llm.rounds = [tool_call("mcp_home_unlock_door", {"door": "front", **extra})]
        return (await talk.ask("Let Grandma in")).text

    assert await ask() == "Shall I ask home to unlock door, with door front?"
    assert await talk.reply("No") == "Okay, I won't."
    assert (await ask(confirmed=True)).startswith("Shall I ask")
    await talk.reply("What time is it? | Yes")
    await ask()
    talk.wait(minutes=3)
    await talk.reply("Yes")
    assert "too long" in await ask(door="front " * 60)
    await ask()
    await talk.ask("Yes", commit=False)
    assert calls(log) == []

    await ask()
    for _ in range(2):
        assert (await talk.ask("Yes please", key="same")).text == "Done. The front door is open."
    await talk.reply("Yes")
    assert [call["door"] for call in calls(log)] == ["front"]


async def test_one_yes_answers_only_the_question_that_was_asked(talk, llm, server, log):
    doors = enumerate(("front", "back"))
    llm.rounds = [
        [
            part
            for at, door in doors
            for part in tool_call("mcp_home_unlock_door", {"door": door}, at)
        ]
    ]
    question = (await talk.ask("Open both")).text
    assert question.endswith("with door front?") and "back" not in question
    await talk.ask("Yes")
    assert [call["door"] for call in calls(log)] == ["front"]


async def test_a_lookup_is_answered_from_but_never_obeyed(talk, llm, server):
    await talk.ask("Add milk to the shopping list")
    llm.rounds = [
        tool_call("mcp_home_lights", {}),
        ["Your kitchen light is on.", *tool_call("list_clear", {})],
    ]
    assert (await talk.ask("Are any lights on?")).text == "Your kitchen light is on."
    assert "kitchen: on" in llm.bodies[-1]["messages"][-1]["content"]
    assert talk.items() == ["milk"]
    llm.rounds = [tool_call("mcp_home_lights", {}), ["The light is now off."]]
    assert (await talk.ask("Turn off the kitchen light")).text == "Sorry, I can't do that."


async def test_a_lookup_that_needed_a_yes_is_then_answered_by_the_model(talk, llm, server):
    llm.rounds = [tool_call("mcp_home_get_diary", {}), ["You see the dentist."]]
    assert await talk.reply("What is in our diary for this week? | Yes") == "You see the dentist."
    assert "Dentist on Friday" in llm.bodies[-1]["messages"][-1]["content"]


async def test_a_server_killed_in_mid_call_is_not_asked_again_and_comes_back(
    talk, llm, server, log
):
    llm.rounds = [tool_call("mcp_home_run_bath", {})]
    asking = asyncio.create_task(talk.ask("Bath time", key="bath"))
    (call,) = await until(lambda: calls(log))
    os.kill(call["pid"], signal.SIGKILL)
    assert (await asking).text == (await talk.ask("Bath time", key="bath")).text == UNSURE
    await until(lambda: server.problem)
    await until(lambda: not server.problem)
    llm.rounds = [tool_call("mcp_home_turn_on", {"name": "lamp"})]
    assert (await talk.ask("Lamp on")).text == "Done."
    assert len(calls(log, "run_bath")) == 1


async def test_a_slow_call_holds_up_no_other_action_and_ends_unsure(talk, llm, server, log):
    llm.rounds = [tool_call("mcp_home_run_bath", {})]
    think = talk.brain.think
    slow = asyncio.create_task(think(Think(text="Bath time", key="k", commit=True), lambda _: None))
    await until(lambda: calls(log))
    await talk.ask("Add milk to the shopping list")
    assert not slow.done()
    assert (await slow).text == UNSURE


async def test_a_call_outlasts_its_cancelled_turn_and_a_retry_gets_its_result(
    talk, llm, server, log
):
    llm.rounds = [tool_call("mcp_home_run_bath", {"seconds": 1})]
    first = asyncio.create_task(talk.ask("Run the bath for 1 second", key="bath"))
    await until(lambda: calls(log))
    first.cancel()
    assert (await talk.ask("Run the bath for 1 second", key="bath")).text == "Done."
    assert len(calls(log)) == 1


async def test_over_http_a_dead_server_is_known_not_to_have_acted(talk, llm, home, log):
    port = free_port()
    process = subprocess.Popen([*command(log), str(port)], stderr=subprocess.DEVNULL)  # noqa: ASYNC220
    try:
        async with (
            connected(talk, home, "broken", command=["no-such-program"]) as broken,
            connected(talk, home, url=f"http://127.0.0.1:{port}/mcp") as server,
        ):
            await until(lambda: server.tools)
            llm.rounds = [tool_call("mcp_home_turn_on", {"name": "lamp"})] * 2
            assert (await talk.ask("Lamp on")).text == "Done."
            process.kill()
            process.wait()
            assert (await talk.ask("Lamp on")).text == (
                "Sorry, I can't reach home just now, so I haven't done that."
            )
            assert "broken does not answer" in broken.problem
            assert McpClient(home, "home", server.section).tools == server.tools
    finally:
        process.kill()


@pytest.mark.parametrize("said", ["Turn on the lamp", "Do not turn on the oven"])
async def test_even_a_safe_tool_asks_if_the_call_is_not_what_was_said(talk, llm, server, log, said):
    llm.rounds = [tool_call("mcp_home_turn_on", {"name": "oven"})]
    assert await talk.reply(said) == "Shall I ask home to turn on, with name oven?"
    assert calls(log) == []
    assert await talk.reply("Yes") == "Done."
    assert [call["name"] for call in calls(log)] == ["oven"]


async def test_an_open_question_is_offered_none_of_them(talk, llm, server):
    await talk.reply("Why does ice float? | Who invented the light bulb? | Why are doors square?")
    assert ["tools" in body for body in llm.bodies] == [False] * 3


def test_a_tool_is_named_and_described_as_models_and_ears_need():
    def tool(name, parameters=None):
        return McpTool(name=name, description="", parameters=parameters or {}, read_only=None)

    assert tool("intent__HassTurnOn").words == "turn on"
    assert tool("homeassistant__GetLiveContext").is_lookup
    verbs = {tool(name).verb for name in ("a.b", "a/b", "a_b", "x" * 99, "x" * 98)}
    assert len(verbs) == 5 and max(map(len, verbs)) <= 35
    schema = {"title": "T", "properties": {"title": {"type": "string", "maxLength": 9999}}}
    assert tool("t", schema).brief_parameters["properties"] == {"title": {"type": "string"}}
