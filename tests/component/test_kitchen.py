"""Timers, lists, announcements and music, through the real processes."""

import asyncio
import csv
import io
from contextlib import closing
from datetime import UTC, datetime, timedelta

from common.protocol import Act, Acted, Ask, Begin, End
from harness.chaos import commits
from harness.stack import all_ready
from inglenook import Client
from services.brain.store.schema import open_store
from tests.support.page import STORY, STORY_TOKENS, add_config
from tests.support.radio import RadioServer, tone
from tests.support.waiting import frame_of, synced


def device(house, name):
    return Client(house.url, house.json("token", name)[0]["token"])


def is_ringing(sync):
    return any(one.ringing for one in sync.timers)


async def told(client):
    begin = await frame_of(client, Begin)
    return begin.cause, (await client.reply_to(begin.turn)).text


async def test_a_timer_rings_with_the_brain_dead_and_moves_when_its_device_leaves(kitchen):
    async with device(kitchen, "Hall") as hall:
        async with kitchen.client() as client:
            await client.act("timer.start", seconds=3, name="egg")
            await synced(client, lambda sync: sync.timers)
            kitchen.ctl("stop", "brain")
            try:
                await synced(client, is_ringing)
                assert (await told(client))[1].startswith("Your egg timer is done.")
            finally:
                kitchen.ctl("start", "brain")
            assert not is_ringing(
                await synced(hall, lambda sync: sync.timers and sync.timers[0].told)
            )
        await synced(hall, is_ringing)
        assert (await hall.ask("Stop")).route == "timer"
    async with kitchen.client() as client:
        await synced(client, lambda sync: not sync.timers)


async def test_every_confirmed_thing_is_stored_once_whatever_is_killed(kitchen):
    async with kitchen.client() as client:
        outcomes = [one async for one in commits.run(kitchen.home, client, kills=5, seed=1)]
    with closing(open_store(kitchen.home)) as db:
        counts = [commits.stored(db, one.order, one.word) for one in outcomes]
    assert (counts, [one.confirmed for one in outcomes]) == ([1] * 5, [True] * 5)


async def test_a_touch_that_is_sent_twice_is_done_once_and_reaches_the_other_device(kitchen):
    async with kitchen.client() as client, device(kitchen, "Hall") as hall:
        for _ in range(2):
            await client.send(Act(key="k", action="list.add", args={"items": ["=tea"]}))
            assert (await frame_of(client, Acted)).text == "Added =tea to the shopping list."
        (shopping,) = (await synced(hall, lambda sync: sync.lists)).lists
        assert [item.text for item in shopping.items] == ["=tea"]
        assert "The actions are" in (await client.act("memory.erase", id=None)).text
    with kitchen.https() as phone:
        export = phone.get("/api/lists.csv", headers={"Authorization": f"Bearer {kitchen.token}"})
    assert list(csv.reader(io.StringIO(export.text)))[1] == ["shopping", "'=tea", "no"]
    assert kitchen.run("lists", "Groceries").stdout == "shopping\n[ ] =tea\n"


async def test_announcements_by_voice_command_and_route_wait_for_a_turn(kitchen, owner):
    kitchen.llm.tokens, kitchen.llm.token_s = STORY_TOKENS, 0.2
    async with kitchen.client() as client, device(kitchen, "Attic") as attic:
        await attic.send(Ask(turn=(turn := attic.new_turn()), text="Tell me about a fox"))
        await client.ask("Tell everyone dinner is ready")
        end = await frame_of(attic, End | Begin)
        assert (end.turn, end.text) == (turn, STORY)
        assert await told(attic) == ("announcement", "Dinner is ready.")
        await asyncio.to_thread(kitchen.json, "announce", "Bath time", "--room", "attic")
        assert await told(attic) == ("announcement", "Bath time.")
        for _ in range(2):
            owner.post("/api/announce", json={"text": "Post!", "key": "once"}).raise_for_status()
        owner.post("/api/announce", json={"text": "Bed"}).raise_for_status()
        for one in (client, attic):
            assert [(await told(one))[1] for _ in range(2)] == ["Post!", "Bed."]
    assert "don't know" in kitchen.refusal("announce", "Hello", "--room", "moon")


async def test_in_the_sleep_hours_only_an_urgent_announcement_is_made(house):
    start, end = (datetime.now(UTC) + timedelta(hours=hours) for hours in (-1, 1))
    hours = (f'home.sleep_from = "{start:%H:%M}"', f'home.sleep_until = "{end:%H:%M}"')
    add_config(house, 'home.zone = "UTC"', *hours)
    async with device(house, "Nursery") as nursery:
        assert "sleep time" in house.refusal("announce", "Bath time", "--room", "nursery")
        await asyncio.to_thread(house.json, "announce", "Get up", "--room", "nursery", "--urgent")
        assert await told(nursery) == ("announcement", "Get up.")


async def test_the_gateway_relays_only_what_a_session_of_that_device_is_playing(kitchen, tmp_path):
    (tmp_path / "Song.mp3").write_bytes(song := tone(1))
    with RadioServer() as radio, kitchen.https() as page, kitchen.https() as other:
        settings = (f'media.folder = "{tmp_path}"', f'media.stations.Four = "{radio.url}/live"')
        add_config(kitchen, "media.enabled = true", *settings)
        page.headers["Authorization"] = f"Bearer {kitchen.token}"
        other.headers["Authorization"] = f"Bearer {kitchen.new_token()}"
        async with kitchen.client() as client:
            asking = {"session": client.session, "url": f"{radio.url}/page"}
            await client.ask("Play some music")
            url = page.post("/api/media/ticket", json=asking).json()["url"]
            assert page.get(url, headers={"Range": "bytes=5-"}).content == song[5:]
            assert other.get(url).status_code == 404
            assert other.post("/api/media/ticket", json=asking).status_code == 400
            await client.ask("Play radio four")
            url = page.post("/api/media/ticket", json=asking).json()["url"]
            with page.stream("GET", url) as relayed:
                chunks = relayed.iter_raw()
                assert next(chunks) == b"sound"
                await client.act("media.stop")
                assert set(chunks) <= {b"sound"}  # which ends, though the station goes on
            radio.is_on_air = False
            assert page.get(url).status_code == 502
        assert {one.path for one in radio.requests} == {"/live"}


async def test_down_and_up_and_a_backup_keep_everything_and_a_missed_one_says_when(house, tmp_path):
    stack, backup = house, tmp_path / "backup.zip"
    async with stack.client() as client:
        for words in ("Add tea", "Timer for an hour", "Remember that the key is in the pot"):
            await client.ask(words)
        await client.ask("Remind me in 4 seconds to feed my fish")
    stack.json("backup", backup)
    assert "running" in stack.refusal("restore", backup)
    stack.json("ask", "Add jam")
    stack.run("down")
    (restored,) = stack.json("restore", backup)
    await asyncio.sleep(6)
    token, stack.token = stack.token, stack.up().token
    await all_ready(stack.home)
    async with Client(stack.url, token) as client:
        sync = await synced(client)
        assert ([one.seconds for one in sync.timers], sync.lists[0].total) == ([3600], 1)
        cause, text = await told(client)
        assert (cause, text[:51]) == (
            "reminder",
            "Here's your reminder to feed your fish. It was due ",
        )
        await synced(client, lambda sync: sync.reminders[0].told and not sync.reminders[0].ringing)
        assert "in the pot" in (await client.ask("Where is the key?")).text
    assert restored["replaced"].startswith(str(stack.home.data))
