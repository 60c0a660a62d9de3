"""The page in Chromium, with a microphone that hears the test, and can hear the speaker."""

import re
from datetime import UTC, datetime, timedelta

import pytest
import pytest_asyncio
from playwright.async_api import expect

from harness.room.acoustics import at_level
from harness.stack import all_ready
from tests.support.page import (
    QUESTION,
    RATE,
    TIME,
    choose_listening,
    for_the_room,
    frames_sent,
    invites,
    live_microphones,
    pair,
    reaches,
    set_echo,
    sounds,
    type_question,
)
from tests.support.screens import check
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest_asyncio.fixture(loop_scope="session")
async def page(kitchen, new_page):
    page = await new_page(None)
    page.sent = frames_sent(page)
    await pair(page, kitchen)
    return page


@pytest.fixture
def say(page, speech):
    return lambda line: page.evaluate("say", for_the_room(at_level(speech(line, RATE), -23)))


async def test_from_the_wake_word_to_an_answer_to_a_follow_up(page, say):
    await choose_listening(page)
    await invites(page)
    assert (await page.evaluate("constraints"))["echoCancellation"]
    assert await page.evaluate("loudest") == 0
    await say("Alexa.")
    await reaches(page, "listening")
    await sounds(page, 2000)  # the chime
    await say("What time is it?")
    await expect(page.locator("#answer")).to_have_text(TIME)
    await expect(page.locator("#heard")).to_have_text(QUESTION)
    await reaches(page, "following")
    await expect(page.locator(".countdown")).to_have_css("opacity", "1")
    await expect(page.locator("#answer")).to_have_text(TIME)
    await say("What is seven times eight?")
    await expect(page.locator("#answer")).to_contain_text("56")
    await reaches(page, "following")
    await invites(page)
    await expect(page.locator("#answer")).to_contain_text("56")
    assert not {"listen", "ask"} & {frame["type"] for frame in page.sent}


async def test_follow_ups_after_a_tap_close_the_microphone_again(page, say):
    await choose_listening(page, "tap", follow_up=True)
    assert await live_microphones(page) == 0
    await page.click("#ask")
    await reaches(page, "listening")
    await say("What time is it?")
    await reaches(page, "following")
    await page.wait_for_timeout(1000)
    await say("Thank you.")
    await expect(page.locator("#microphone-state")).to_have_text("Mic off")
    await expect(page.locator("#answer")).to_have_text(TIME)
    assert await live_microphones(page) == 0


async def test_mute_stops_the_microphone_and_outlasts_a_reload(page):
    await choose_listening(page)
    await invites(page)
    await page.click("#mute")
    for _ in range(2):
        await expect(page.locator("#microphone-state")).to_have_text("Muted")
        page.sent.clear()
        await page.click("#ask")
        await expect(page.get_by_role("alert")).to_contain_text("is muted")
        await page.wait_for_timeout(1000)
        assert await live_microphones(page) == 0
        assert "audio" not in {frame["type"] for frame in page.sent}
        await page.reload()
    await page.click("#mute")
    await invites(page)
    assert await live_microphones(page) == 1


async def test_a_question_outlives_the_gateway_and_the_vad_with_no_touch(kitchen, page, say):
    await choose_listening(page, follow_up=False)
    await invites(page)
    await say("Alexa, can you please tell me what seven times eight is?")
    await reaches(page, "listening")
    kitchen.process("gateway").kill()
    await expect(page.locator("#answer")).not_to_be_empty()
    await expect(page.locator("#heard")).to_have_text(re.compile("^Can you please tell me what"))
    await invites(page)
    old = kitchen.process("vad")
    old.kill()
    await until(lambda: not old.is_running())
    await all_ready(kitchen.home)
    await page.wait_for_timeout(1000)
    await say("Alexa, what time is it?")
    await expect(page.locator("#answer")).to_have_text(TIME)


@pytest.mark.parametrize(
    ("db", "late_s", "verdict"),
    [
        (-80, 0, "No echo came back"),
        (-12, 0.2, r"-1[123] dB, and (180|200|220) ms late.*is safe"),
        (0, 0.1, "not safe here. Lower the volume"),
        (-12, 0.6, "not safe here. Use a wired speaker"),
    ],
)
async def test_the_echo_test_measures_the_room(page, db, late_s, verdict):
    await set_echo(page, db, late_s)
    await page.click("#open-settings")
    await page.click("#test-echo")
    await expect(page.locator("#settings-outcome")).to_contain_text(re.compile(verdict))
    settings = await page.evaluate("fetch('/api/device').then((response) => response.json())")
    assert settings["cancel_echo"] == (db > -80)
    assert await live_microphones(page) == 0


async def test_its_screens(page, say):
    await choose_listening(page)
    await invites(page)
    await check(page, "waiting")
    for size in ("phone", "tablet"):
        await type_question(page, "How do you spell giraffe?")
        await reaches(page, "following")
        await page.wait_for_timeout(1000)
        await check(page, "follow-up", [size])
    await page.click("#mute")
    await check(page, "muted")


async def test_in_the_sleep_hours_the_microphone_opens_only_for_a_ring(kitchen, page, say):
    await choose_listening(page, wake_at_night=False, follow_up=False)
    await invites(page)
    start, end = (f"{datetime.now(UTC) + timedelta(hours=one):%H:%M}" for one in (-1, 1))
    config = kitchen.home.config_file.read_text()
    config = config.replace('from = "0:00"', f'from = "{start}"')
    kitchen.home.config_file.write_text(config.replace('until = "0:00"', f'until = "{end}"'))
    await invites(page, "Tap to ask")
    assert await live_microphones(page) == 0
    await type_question(page, "Set a timer for two seconds")
    await expect(page.locator("body.ringing")).to_be_attached()
    await expect(page.locator("#answer")).to_contain_text(re.compile("done|is up"))
    await reaches(page, "idle")
    await page.wait_for_timeout(1500)
    await say("Stop.")
    await expect(page.locator("body.ringing")).not_to_be_attached()
    await expect(page.locator("#microphone-state")).to_have_text("Mic off")
