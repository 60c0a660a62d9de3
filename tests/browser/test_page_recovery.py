"""The page while its gateway dies, or its link does."""

import pytest
from playwright.async_api import expect

from harness.relay import Relay
from tests.support.page import (
    QUESTION,
    STORY,
    STORY_TOKENS,
    TIME,
    frames_sent,
    is_silent,
    pair,
    reaches,
    sign_in,
    sounds,
    type_question,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def session_of(page):
    stored = await page.wait_for_function("() => sessionStorage.getItem('inglenook.session')")
    return await stored.json_value()


async def test_a_gateway_killed_in_mid_question_and_mid_answer_costs_nothing(house, new_page):
    house.llm.tokens, house.llm.token_s = STORY_TOKENS, 0.1
    page = await new_page("Tell me a story about a fox.")
    sent = frames_sent(page)
    await pair(page, house)
    await page.click("#ask")
    await reaches(page, "listening")
    session = await session_of(page)
    for state in ("listening", "speaking"):
        await reaches(page, state)
        await page.wait_for_timeout(400)
        house.process("gateway").kill()
    await reaches(page, "idle")
    await expect(page.locator("#heard")).to_have_text("Tell me a story about a fox.")
    await expect(page.locator("#answer")).to_have_text(STORY)
    await expect(page.get_by_role("alert")).to_have_text("")
    assert await session_of(page) == session
    played = [frame["samples"] for frame in sent if frame["type"] == "played"]
    assert played == sorted(played)
    assert played[-1] == house.json("logs", "gateway")[-1]["samples"]


async def test_a_reload_in_mid_answer_goes_on_with_it(house, new_page):
    house.llm.tokens = STORY_TOKENS
    page = await new_page()
    await pair(page, house)
    await type_question(page, "Tell me about a fox")
    await expect(page.locator("#answer .said", has_text="boat")).to_be_visible()
    await page.reload()
    await page.locator("#heard").click()  # a browser may want a tap before a new page sounds
    await sounds(page)
    await reaches(page, "idle")
    await expect(page.locator("#answer")).to_have_text(STORY)
    await expect(page.locator("#exchanges li")).to_have_text([f"Tell me about a fox{STORY}"])
    assert len(house.llm.bodies) == 1
    await page.reload()
    await expect(page.locator("#exchanges li")).to_have_text([f"Tell me about a fox{STORY}"])
    assert await is_silent(page)


async def test_a_link_that_stalls_in_mid_question_is_replaced(house, new_page):
    page = await new_page()
    async with Relay(house.url) as relay:
        await sign_in(page, house)
        await page.goto(relay.url)
        await page.click("#ask")
        await reaches(page, "listening")
        await page.wait_for_timeout(500)
        relay.stall()
        await expect(page.locator("#answer")).to_have_text(TIME, timeout=15_000)
        await expect(page.locator("#heard")).to_have_text(QUESTION)


async def test_with_no_gateway_the_page_says_one_moment_and_then_apologises(house, new_page):
    page = await new_page()
    await page.clock.install()
    async with page.expect_response(lambda one: one.url.endswith("apology") and one.ok):
        await sign_in(page, house)
    await page.wait_for_timeout(200)
    house.ctl("stop", "gateway")
    try:
        await page.click("#ask")
        await reaches(page, "listening")
        await sounds(page, within_ms=12_000)
        await reaches(page, "thinking")
        await page.wait_for_timeout(1500)
        await page.evaluate("loudest = 0")
        await page.clock.fast_forward(25_000)
        await sounds(page, within_ms=3000)
        await expect(page.locator("#answer")).to_contain_text("Sorry")
        await expect(page.get_by_role("alert")).to_contain_text("Trying again")
    finally:
        house.ctl("start", "gateway")
    await expect(page.get_by_role("alert")).to_have_text("")
    await page.click("#ask")
    await expect(page.locator("#answer")).to_have_text(TIME)
