"""A real MCP server, called by voice."""

import asyncio
import os
import signal

import pytest

from common.audio import to_pcm
from tests.support.loopback import tool_call
from tests.support.mcp_calls import calls
from tests.support.waiting import until

UNSURE = "I asked home to run bath, but I didn't hear back, so I'm not sure whether it happened."


async def test_a_light_is_switched_and_a_door_asks_first(bridged, speech):
    async with bridged.client() as client:

        async def say(text):
            return (await client.ask_aloud(to_pcm(speech(text)))).text

        bridged.llm.tokens = tool_call("mcp_home_turn_on", {"name": "kitchen"})
        assert await say("Turn on the kitchen lights.") == "Done."
        bridged.llm.tokens = tool_call("mcp_home_unlock_door", {"door": "back"})
        assert (
            await say("Unlock the back door.") == "Shall I ask home to unlock door, with door back?"
        )
        assert len(calls(bridged.mcp_log)) == 1
        assert await say("Yes, please.") == "Done. The back door is open."
    assert [call["tool"] for call in calls(bridged.mcp_log)] == ["turn_on", "unlock_door"]


@pytest.mark.parametrize(
    ("victim", "sentence"), [("server", UNSURE), ("brain", UNSURE), ("gateway", "Done.")]
)
async def test_a_kill_in_mid_call_ends_honestly_with_no_second_call(
    bridged, speech, victim, sentence
):
    bridged.llm.tokens = tool_call("mcp_home_run_bath", {"seconds": 4})
    async with bridged.client() as client:
        order = to_pcm(speech("Run the bath for four seconds."))
        asking = asyncio.create_task(client.ask_aloud(order))
        (call,) = await until(lambda: calls(bridged.mcp_log))
        os.kill(call["pid"] if victim == "server" else bridged.record(victim).pid, signal.SIGKILL)
        reply = await asking
        assert (reply.text, reply.outcome) == (sentence, "answered")
        assert reply.pcm
        bridged.llm.tokens = tool_call("mcp_home_turn_on", {"name": "lamp"})
        assert (await client.ask("Turn on the lamp")).text == "Done."
    assert [one["tool"] for one in calls(bridged.mcp_log)] == ["run_bath", "turn_on"]
