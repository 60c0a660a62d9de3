"""Real processes killed at chosen moments, with a scripted LLM so that every word is known."""

import asyncio
import sqlite3
import threading
from contextlib import asynccontextmanager, closing

import pytest

from common import protocol
from common.client.link import LinkTimeouts
from common.client.reply import ReplyBuilder
from common.lang.en.phrases import PHRASES
from harness.relay import Relay
from inglenook import Client
from tests.support.loopback import conversation
from tests.support.page import STORY, STORY_TOKENS
from tests.support.waiting import until

HURRIED = LinkTimeouts(ping_s=0.2, dead_s=0.6, handshake_s=0.5)


def assert_whole(reply):
    assert (reply.outcome, reply.text) == ("answered", STORY)
    assert " ".join(piece.text for piece in reply.pieces if piece.kind == "answer") == STORY


def last_prompt(llm):
    return conversation(llm.bodies[-1])


@asynccontextmanager
async def in_mid_story(client, llm):
    """Its first sentence has been said, and the rest waits. Gives the task that gets the reply."""
    go_on, begun = threading.Event(), asyncio.Event()
    llm.tokens, llm.rounds = STORY_TOKENS, [[*STORY_TOKENS[:9], go_on.wait, *STORY_TOKENS[9:]]]

    async def ask():
        await client.send(protocol.Ask(turn=(turn := client.new_turn()), text="Story"))
        assembly = ReplyBuilder(turn, 0)
        while not (reply := assembly.add(frame := await client.receive())):
            if isinstance(frame, protocol.PieceEnd):
                begun.set()
        return reply

    asking = asyncio.create_task(ask())
    try:
        await begun.wait()
        yield asking
    finally:
        go_on.set()


@pytest.mark.parametrize("service", ["brain", "gateway"])
async def test_an_answer_that_is_cut_off_goes_on_and_is_remembered(house, service):
    async with house.client() as client:
        session = client.session
        async with in_mid_story(client, house.llm) as asking:
            house.process(service).kill()
            assert_whole(await asking)
        assert last_prompt(house.llm)[1].startswith("A fox lived by the sea.")
        house.llm.reset()
        await client.ask("And then?")
        assert (client.session, last_prompt(house.llm)) == (
            session,
            ["Story", STORY, "And then?"],
        )
    status = house.services()[service]
    assert (status["state"], status["restarts"] > 0) == ("ready", True)
    assert "SIGKILL" in status["error"]
    assert status["error"] in house.run("status").stdout


async def test_restarting_everything_by_hand_in_mid_turn_is_safe_and_no_error(house):
    errors = [house.record(name).failed_pid for name in ("tts_piper", "gateway", "brain")]
    async with house.client() as client:
        async with in_mid_story(client, house.llm) as asking:
            await asyncio.to_thread(house.ctl, "restart", "tts_piper", "gateway")
            done = await asyncio.to_thread(house.spawn, "ctl", "restart", "brain")
        assert done.returncode == 0
        assert_whole(await asking)
    assert errors == [house.record(name).failed_pid for name in ("tts_piper", "gateway", "brain")]


async def test_an_action_is_done_once_wherever_the_brain_dies(house):
    async with house.client() as client:
        before = int((await client.ask("Add one")).text.split()[-1].rstrip("."))
        for count, moment in enumerate(("before commit", "after commit"), start=before + 1):
            (order := house.home.data / f"die {moment}").touch()
            assert (await client.ask("Add one")).text == f"That makes {count}."
            assert not order.exists()
    for _ in range(2):  # as when a page's session is lost
        async with house.client() as client:
            await client.send(protocol.Ask(turn=1, text="Add one", key="the same"))
            assert (await client.reply_to(1)).text == f"That makes {before + 3}."
    with closing(sqlite3.connect(house.home.data / "brain.db")) as db:
        assert db.execute("SELECT count(*) FROM tally").fetchone() == (before + 3,)


async def test_a_question_that_kills_the_brain_twice_is_refused_and_its_neighbour_is_not(house):
    def kill_if_fatal():
        if last_prompt(house.llm) == ["Fatal"]:
            house.process("brain").kill()

    house.llm.on_request = kill_if_fatal
    async with house.client() as first, house.client() as second:
        async with in_mid_story(first, house.llm) as innocent:
            refused = await second.ask("Fatal")
        assert_whole(await innocent)
    assert (refused.outcome, refused.text) == ("failed", PHRASES["apology"])
    assert "died twice" in refused.problem
    assert sum("Fatal" in str(body) for body in house.llm.bodies) == 2


async def test_with_the_only_voice_away_one_moment_is_still_said(house):
    async with house.client() as client:
        await client.ask("Stop")  # by now the gateway has the phrases
        house.ctl("stop", "tts_piper")
        await client.send(protocol.Ask(turn=client.new_turn(), text="Stop"))
        while not isinstance(filler := await client.receive(), protocol.Piece):
            pass
        house.ctl("start", "tts_piper")
        reply = await client.reply_to(2)
    assert (filler.kind, filler.text, reply.text) == ("filler", "One moment.", "Okay.")


async def test_a_link_that_stays_black_through_several_tries_loses_nothing(house):
    async with (
        Relay(house.url) as relay,
        Client(relay.url, house.token, playback=True, timeouts=HURRIED) as client,
    ):
        session = client.session
        async with in_mid_story(client, house.llm) as asking:
            relay.blackout, before = True, relay.connections
            relay.stall()
        await until(lambda: relay.connections >= before + 3)
        relay.blackout = False
        while not asking.done():
            await client.send(protocol.Played(turn=1, samples=10**6))
            await asyncio.sleep(0.1)
        assert_whole(asking.result())
        assert client.session == session


async def test_when_supervisord_dies_all_exit_and_the_next_up_goes_on(house):
    async with house.client() as client:
        session = client.session
        async with in_mid_story(client, house.llm) as asking:
            house.process("stt").suspend()
            house.process("supervisord").kill()
            await until(lambda: not house.processes(), within_s=5)
        assert (await asyncio.to_thread(house.json, "up", "--detach"))[0]["url"] == house.url
        assert_whole(await asking)
        assert client.session == session


async def test_services_that_restart_while_the_config_has_a_typo_go_on_as_they_were(house):
    house.llm.tokens = STORY_TOKENS
    house.home.config_file.write_text(f"home.zoen = 'UTC'\n{house.home.config_file.read_text()}")
    async with house.client() as client:
        for service in ("brain", "tts_piper", "gateway"):
            house.process(service).kill()
        assert_whole(await client.ask("Story"))
    (status,) = await asyncio.to_thread(house.json, "status")
    assert any("home.zoen is not a setting" in warning for warning in status["warnings"])


async def test_a_reset_wipes_the_journal_even_if_its_link_was_down(house):
    def journalled():
        return any("zebra" in file.read_text() for file in house.home.journal.glob("*.json"))

    async with Relay(house.url) as relay, Client(relay.url, house.token) as client:
        await client.ask("Is a zebra a horse?")
        assert journalled()
        relay.stall()
        await client.reset()
        relay.drop()
        await until(lambda: not journalled(), within_s=5)


async def test_a_damaged_journal_entry_costs_only_its_own_conversation(house):
    async with house.client() as damaged, house.client() as sound:
        sessions = damaged.session, sound.session
        (house.home.journal / f"{damaged.session}.json").write_text("{")
        house.process("gateway").kill()
        for client in (damaged, sound):
            assert (await client.ask("Stop")).outcome == "answered"
        assert (damaged.session == sessions[0], sound.session == sessions[1]) == (False, True)
