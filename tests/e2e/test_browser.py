"""The page in Chromium, before the real models."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from harness.browser import as_microphone
from harness.room.acoustics import at_level
from tests.support.hearing import sounds_like
from tests.support.page import (
    QUESTION,
    RATE,
    STORY,
    STORY_TOKENS,
    TIME,
    choose_listening,
    for_the_room,
    frames_sent,
    invites,
    live_microphones,
    pair,
    reaches,
    set_echo,
    type_question,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def microphones(page):
    return await page.evaluate("tracks.map(track => track.readyState)")


async def test_a_tap_and_a_question_get_a_spoken_answer(stack, open_page, speech, tmp_path):
    flags = as_microphone(tmp_path / "question.wav", speech("What time is it?", RATE), RATE)
    page = await open_page(*flags, isAsUsersHaveIt=True)
    sent = frames_sent(page)
    await page.goto(stack.sign_in)
    await page.get_by_role("button", name="Ask").click()
    await reaches(page, "listening")
    assert await page.evaluate("loudest") == 0
    await expect(page.locator("#answer")).to_have_text(TIME)
    await expect(page.locator("#heard")).to_have_text(QUESTION)
    await reaches(page, "idle")
    assert await page.evaluate("loudest") > 0.05
    assert await microphones(page) == ["ended"]
    played = [frame for frame in sent if frame["type"] == "played"]
    assert len(played) > 8
    assert played[-1]["final"]
    assert played[-1]["samples"] == stack.json("logs", "gateway")[-1]["samples"]


async def test_a_voice_interrupts_through_the_echo_of_the_real_speaker(kitchen, new_page, speech):
    question = for_the_room(at_level(speech("Which colour is the sky?", RATE), -23))
    page = await new_page(None)
    sent = frames_sent(page)
    await pair(page, kitchen)
    kitchen.llm.tokens = STORY_TOKENS
    await choose_listening(page, follow_up=False, interrupt=True)
    await invites(page)
    await set_echo(page, -6, 0.2)
    await type_question(page, "Tell me about a fox")
    await expect(page.locator("#answer")).to_have_text(STORY)
    await reaches(page, "idle")
    await expect(page.locator("#heard")).to_have_text("Tell me about a fox")
    await type_question(page, "Tell me about it again")
    await expect(page.locator("#answer .said", has_text="sea")).to_be_visible()
    kitchen.llm.tokens = ["Blue."]
    await page.evaluate("say", question)
    await expect(page.locator("#answer")).to_have_text("Blue.")
    assert sounds_like(await page.inner_text("#heard"), "Which colour is the sky?")
    assert any("mic_offset" in frame for frame in sent)


async def test_in_the_sleep_hours_the_microphone_opens_only_for_a_ring(kitchen, new_page, speech):
    stop = for_the_room(at_level(speech("Stop.", RATE), -23))
    await pair(page := await new_page(None), kitchen)
    await choose_listening(page, wake_at_night=False, follow_up=False)
    await invites(page)
    start, end = (f"{datetime.now(UTC) + timedelta(hours=one):%H:%M}" for one in (-1, 1))
    config = kitchen.home.config_file.read_text()
    config = config.replace('from = "0:00"', f'from = "{start}"')
    kitchen.home.config_file.write_text(config.replace('until = "0:00"', f'until = "{end}"'))
    await invites(page, "Tap to ask")
    assert await live_microphones(page) == 0
    await set_echo(page, -15, 0.1)
    await type_question(page, "Set a timer for two seconds")
    await expect(page.locator("body.ringing")).to_be_attached()
    await expect(page.locator("#answer")).to_contain_text(re.compile("done|is up"))
    await reaches(page, "idle")
    await page.wait_for_timeout(1500)
    await page.evaluate("say", stop)
    await expect(page.locator("body.ringing")).not_to_be_attached()
    await expect(page.locator("#microphone-state")).to_have_text("Mic off")
