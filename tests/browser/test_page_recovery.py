"""The page while its gateway dies, or its link does."""

from playwright.async_api import expect

from bench.relay import Relay
from tests.support.page import QUESTION, TIME, frames_sent, reaches, sign_in

STORY = "A fox lived by the sea. It had a red boat. One day it rained. The fox stayed at home."


async def session_of(page):
    stored = await page.wait_for_function("() => sessionStorage.getItem('inglenook.session')")
    return await stored.json_value()


async def test_a_gateway_killed_in_mid_question_and_mid_answer_costs_nothing(fragile, new_page):
    fragile.llm.tokens, fragile.llm.token_s = [f"{word} " for word in STORY.split()], 0.1
    page = await new_page("Tell me a story about a fox.")
    sent = frames_sent(page)
    await sign_in(page, fragile)
    await page.click("#ask")
    await reaches(page, "listening")
    session = await session_of(page)
    for state in ("listening", "speaking"):
        await reaches(page, state)
        await page.wait_for_timeout(400)
        fragile.process("gateway").kill()
    await reaches(page, "idle")
    await expect(page.locator("#heard")).to_have_text("Tell me a story about a fox.")
    await expect(page.locator("#answer")).to_have_text(STORY)
    await expect(page.get_by_role("alert")).to_have_text("")
    assert await session_of(page) == session
    played = [frame["samples"] for frame in sent if frame["type"] == "played"]
    assert played == sorted(played)
    assert played[-1] == fragile.json("logs", "gateway")[-1]["samples"]


async def test_a_link_that_stalls_in_mid_question_is_replaced(fragile, new_page):
    page = await new_page()
    async with Relay(fragile.url) as relay:
        await sign_in(page, fragile)
        await page.goto(relay.url)
        await page.click("#ask")
        await reaches(page, "listening")
        await page.wait_for_timeout(500)
        relay.stall()
        await expect(page.locator("#answer")).to_have_text(TIME, timeout=15_000)
        await expect(page.locator("#heard")).to_have_text(QUESTION)


async def test_with_no_gateway_the_page_says_one_moment_and_then_apologises(fragile, new_page):
    async def sounds(within_ms):
        await page.wait_for_function("() => loudest > 0.05", timeout=within_ms)

    page = await new_page()
    await page.clock.install()
    async with page.expect_response(lambda one: one.url.endswith("apology") and one.ok):
        await sign_in(page, fragile)
    await page.wait_for_timeout(200)
    fragile.run("ctl", "stop", "gateway")
    try:
        await page.click("#ask")
        await reaches(page, "listening")
        await sounds(within_ms=12_000)
        await reaches(page, "thinking")
        await page.wait_for_timeout(1500)
        await page.evaluate("loudest = 0")
        await page.clock.fast_forward(25_000)
        await sounds(within_ms=3000)
        await expect(page.locator("#answer")).to_contain_text("Sorry")
        await expect(page.get_by_role("alert")).to_contain_text("Trying again")
    finally:
        fragile.run("ctl", "start", "gateway")
    await expect(page.get_by_role("alert")).to_have_text("")
    await page.click("#ask")
    await expect(page.locator("#answer")).to_have_text(TIME)
