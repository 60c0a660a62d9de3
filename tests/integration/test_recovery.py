"""Real processes killed at chosen moments, with a scripted LLM so that every word is known."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from bench.relay import Relay
from common import protocol
from common.speech.phrases import PHRASES
from deploy.supervisord_config import config_file
from inglenook import Client
from tests.support.loopback import conversation
from tests.support.waiting import until

STORY = "A fox lived by the sea. It had a red boat. One day it rained. The fox stayed at home."


def tell_story(llm, token_s=0.08):
    llm.tokens, llm.token_s = [f"{word} " for word in STORY.split()], token_s


def assert_whole(reply):
    assert (reply.outcome, reply.text) == ("answered", STORY)
    assert " ".join(piece.text for piece in reply.pieces if piece.kind == "answer") == STORY


def last_prompt(llm):
    return conversation(llm.bodies[-1])


async def ask_with(client, disturb, after_s=0.9):
    asking = asyncio.create_task(client.ask("Story"))
    await asyncio.sleep(after_s)
    await asyncio.to_thread(disturb)
    return await asking


@pytest.mark.parametrize("service", ["brain", "gateway"])
async def test_an_answer_that_is_cut_off_goes_on_and_is_remembered(fragile, service):
    tell_story(fragile.llm)
    async with fragile.client() as client:
        session = client.session
        assert_whole(await ask_with(client, fragile.process(service).kill))
        assert last_prompt(fragile.llm)[1].startswith("A fox lived by the sea.")
        fragile.llm.reset()
        await client.ask("And then?")
        assert (client.session, last_prompt(fragile.llm)) == (
            session,
            ["Story", STORY, "And then?"],
        )
    status = fragile.services()[service]
    assert (status["state"], status["restarts"] > 0) == ("ready", True)
    assert "SIGKILL" in status["error"]
    assert status["error"] in fragile.run("status").stdout


async def test_restarting_everything_by_hand_in_mid_turn_is_safe_and_no_error(fragile):
    tell_story(fragile.llm)
    control = [sys.executable, "-m", "supervisor.supervisorctl", "-c", config_file(fragile.home)]

    def restart():
        subprocess.run([*control, "restart", "tts_piper", "gateway"], check=True)
        assert fragile.run("ctl", "restart", "brain").returncode == 0

    errors = [fragile.record(name).failed_pid for name in ("tts_piper", "gateway", "brain")]
    async with fragile.client() as client:
        assert_whole(await ask_with(client, restart, after_s=0.2))
    assert errors == [fragile.record(name).failed_pid for name in ("tts_piper", "gateway", "brain")]


async def test_an_action_is_done_once_wherever_the_brain_dies(fragile):
    async with fragile.client() as client:
        before = int((await client.ask("Add one")).text.split()[-1].rstrip("."))
        for count, moment in enumerate(("before commit", "after commit"), start=before + 1):
            (order := fragile.home.data / f"die {moment}").touch()
            assert (await client.ask("Add one")).text == f"That makes {count}."
            assert not order.exists()
    for _ in range(2):  # as when a page's session is lost
        async with fragile.client() as client:
            await client.send(protocol.Ask(turn=1, text="Add one", key="the same"))
            assert (await client.reply_to(1)).text == f"That makes {before + 3}."
    with closing(sqlite3.connect(fragile.home.data / "brain.db")) as db:
        assert db.execute("SELECT count(*) FROM tally").fetchone() == (before + 3,)


async def test_a_question_that_kills_the_brain_twice_is_refused_and_its_neighbour_is_not(fragile):
    def kill_if_fatal():
        if last_prompt(fragile.llm) == ["Fatal"]:
            fragile.process("brain").kill()

    tell_story(fragile.llm, token_s=0.04)
    fragile.llm.on_request = kill_if_fatal
    async with fragile.client() as first, fragile.client() as second:
        innocent = asyncio.create_task(first.ask("Story"))
        await until(lambda: fragile.llm.bodies)
        refused = await second.ask("Fatal")
        assert_whole(await innocent)
    assert (refused.outcome, refused.text) == ("failed", PHRASES["apology"])
    assert "died twice" in refused.problem
    assert sum("Fatal" in str(body) for body in fragile.llm.bodies) == 2


async def test_with_the_only_voice_away_one_moment_is_still_said(fragile):
    async with fragile.client() as client:
        await client.ask("Stop")  # by now the gateway has the phrases
        fragile.run("ctl", "stop", "tts_piper")
        await client.send(protocol.Ask(turn=client.new_turn(), text="Stop"))
        while not isinstance(filler := await client.receive(), protocol.Piece):
            pass
        fragile.run("ctl", "start", "tts_piper")
        reply = await client.reply_to(2)
    assert (filler.kind, filler.text, reply.text) == ("filler", "One moment.", "Okay.")


async def test_a_link_that_is_black_for_longer_than_any_deadline_loses_nothing(fragile):
    tell_story(fragile.llm)
    async with (
        Relay(fragile.url) as relay,
        Client(relay.url, fragile.token, playback=True) as client,
    ):
        session = client.session
        asking = asyncio.create_task(client.ask("Story"))
        await asyncio.sleep(1)
        relay.blackout = True
        relay.stall()
        await asyncio.sleep(13)
        relay.blackout = False
        while not asking.done():
            await client.send(protocol.Played(turn=1, samples=10**6))
            await asyncio.sleep(0.1)
        assert_whole(asking.result())
        assert client.session == session


async def test_when_supervisord_dies_all_exit_and_the_next_up_goes_on(fragile):
    tell_story(fragile.llm)
    async with fragile.client() as client:
        session, asking = client.session, asyncio.create_task(client.ask("Story"))
        await asyncio.sleep(0.9)
        fragile.process("stt").suspend()
        fragile.process("supervisord").kill()
        await until(lambda: not fragile.processes(), within_s=5)
        assert (await asyncio.to_thread(fragile.json, "up", "--detach"))[0]["url"] == fragile.url
        assert_whole(await asking)
        assert client.session == session


async def test_a_reset_wipes_the_journal_even_if_its_link_was_down(fragile):
    def journalled():
        return any("zebra" in file.read_text() for file in fragile.home.journal.glob("*.json"))

    async with Relay(fragile.url) as relay, Client(relay.url, fragile.token) as client:
        await client.ask("Is a zebra a horse?")
        assert journalled()
        relay.stall()
        await client.reset()
        relay.drop()
        await until(lambda: not journalled(), within_s=5)


async def test_a_damaged_journal_entry_costs_only_its_own_conversation(fragile):
    async with fragile.client() as damaged, fragile.client() as sound:
        sessions = damaged.session, sound.session
        (fragile.home.journal / f"{damaged.session}.json").write_text("{")
        fragile.process("gateway").kill()
        for client in (damaged, sound):
            assert (await client.ask("Stop")).outcome == "answered"
        assert (damaged.session == sessions[0], sound.session == sessions[1]) == (False, True)
