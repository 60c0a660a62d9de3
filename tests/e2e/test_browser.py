"""The page in Chromium, before the real models."""

import pytest
from playwright.async_api import expect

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
    microphones,
    pair,
    reaches,
    set_echo,
    type_question,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_tap_and_a_question_get_a_spoken_answer(stack, open_page, speech):
    question = for_the_room(speech("What time is it?", RATE))
    page = await open_page(saidAtEachOpening=question, isAnimated=True)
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
