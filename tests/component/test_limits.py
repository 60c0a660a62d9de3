"""Past each limit a quick refusal, and no one client at another's cost."""

import asyncio
import json
import resource
from contextlib import AsyncExitStack

import psutil
import pytest
from websockets.asyncio.client import connect

from common import protocol
from common.audio import MIC_RATE, to_pcm
from common.lang.en.phrases import PHRASES
from inglenook import ClientError
from services.gateway.session.registry import MAX_SESSIONS
from tests.support.waiting import until


async def raw_socket(stack, **options):
    socket = await connect(f"{stack.url.replace('http', 'ws')}/ws", proxy=None, **options)
    await socket.send(protocol.Hello(protocol=1, token=stack.token, rate=MIC_RATE).to_json())
    return socket


async def test_a_session_past_the_limit_is_refused_until_one_closes(house):
    async with AsyncExitStack() as stack:
        for _ in range(MAX_SESSIONS):
            await stack.enter_async_context(house.client())
        with pytest.raises(ClientError, match="64 sessions") as caught:
            await stack.enter_async_context(house.client())
    assert caught.value.code == "busy"
    async with house.client() as client:
        assert (await client.ask("Stop")).outcome == "answered"
    # Entries only: the draft of one that is being replaced may be in the folder too.
    assert len(list(house.home.journal.glob("*.json"))) == MAX_SESSIONS


async def test_ten_devices_at_once_are_each_answered_or_told_that_it_is_busy(house):
    house.llm.token_s = 0.3
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(house.client()) for _ in range(10)]
        replies = await asyncio.gather(*(client.ask("Who is there?") for client in clients))
        assert (await clients[-1].ask("Who is there?")).text == "Hello there."
    assert sorted(reply.text for reply in replies) == ["Hello there."] * 4 + [PHRASES["busy"]] * 6
    assert sum("busy" in one.problem for one in replies if one.outcome == "failed") == 6


async def test_an_utterance_past_the_limit_is_closed_and_says_so(house):
    async with house.client() as client:
        reply = await client.ask_aloud(bytes(2 * 70 * MIC_RATE))
    assert (reply.outcome, "may last 60 s" in reply.problem) == ("unheard", True)


async def flood(socket, pcm):
    for turn in range(1, 10**6):
        await socket.send(protocol.Listen(turn=turn).to_json())
        for _ in range(3):
            await socket.send(pcm)
        await asyncio.sleep(0)


async def never_read(socket, _):
    for turn in range(1, 10**6):
        await socket.send(json.dumps({"type": "done", "turn": turn}))  # each earns an error
        await asyncio.sleep(0)


@pytest.mark.parametrize("nuisance", [flood, never_read])
async def test_a_nuisance_keeps_no_one_else_from_an_answer(house, speech, nuisance):
    question = to_pcm(speech("What time is it?"))
    async with house.client() as client:
        socket = await raw_socket(house, max_queue=1)
        pest = asyncio.create_task(nuisance(socket, question * 20))
        replies = [await client.ask_aloud(question, live=True) for _ in range(3)]
        pest.cancel()
        await asyncio.gather(pest, return_exceptions=True)
        socket.transport.abort()
    assert [(one.outcome, one.route) for one in replies] == [("answered", "clock")] * 3


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs prlimit")
async def test_with_no_room_to_write_turns_go_on_and_it_is_reported(house):
    def limit_files(size):
        for name in ("gateway", "brain", "supervisord"):
            house.process(name).rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def warnings():
        return " ".join(house.json("status")[0]["warnings"])

    async with house.client() as client:
        count = int((await client.ask("Add one")).text.split()[-1].rstrip("."))
        entry = house.home.journal / f"{client.session}.json"
        limit_files(0)
        refused = await client.ask("Add one")
        assert (refused.outcome, "free some space" in refused.problem) == ("failed", True)
        assert (await client.ask("Who is there?")).text == "Hello there."
        await until(lambda: "cannot be saved" in warnings())
        assert json.loads(entry.read_text())["conversation"]["turn"]["question"] == "Add one"
        await client.reset()
        await until(lambda: not entry.exists())
        limit_files(resource.RLIM_INFINITY)
        assert (await client.ask("Add one")).text == f"That makes {count + 1}."
        await until(lambda: "cannot be saved" not in warnings())
