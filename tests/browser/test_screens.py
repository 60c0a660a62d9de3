"""Every screen, at three sizes, light and dark."""

import threading
from datetime import UTC, datetime

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.support.loopback import tool_call
from tests.support.page import (
    RAMBLE,
    STORY_TOKENS,
    add_config,
    pair,
    reaches,
    sign_in_as_owner,
    type_question,
)
from tests.support.radio import tone
from tests.support.screens import SIZES, check

pytestmark = pytest.mark.asyncio(loop_scope="session")

CARDS = {
    "sum": "What is seven times eight?",
    "conversion": "Two cups of flour in grams",
    "spelling": "How do you spell giraffe?",
    "verse": "Read Psalm 23",
    "forecast": "What's this week's forecast?",
}


@pytest_asyncio.fixture(loop_scope="session")
async def page(house, new_page, outside):
    urls = (f'online.{one}_url = "{outside.url}"' for one in ("forecast", "geocoding", "search"))
    add_config(house, *urls, "online.weather = true", 'home.place = "Leeds"', 'home.units = "us"')
    page = await new_page(RAMBLE)
    await page.clock.set_fixed_time("2027-03-01T16:41:00Z")
    return page


async def test_the_screens_for_getting_in(house, page):
    await page.goto(house.set_up_url)
    for steps in await page.locator("summary").all():
        await steps.click()
    await check(page, "set-up")
    await page.goto(house.https_url)
    await expect(page.locator("#code")).not_to_be_empty()
    await check(page, "pairing")
    await page.goto(f"{house.https_url}/admin")
    await page.fill("#sign-in [name=password]", "wrong")
    await page.keyboard.press("Enter")
    await expect(page.locator("#sign-in .failed")).to_be_visible()
    await check(page, "sign-in")
    await page.evaluate("document.body.dataset.screen = 'new-password'")
    await check(page, "new-password")
    await sign_in_as_owner(page, house)
    await check(page, "first-run")
    async with house.client() as client:
        await client.ask("What time is it?")
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("#times svg")).to_be_visible()
    await check(page, "owner")


@pytest.mark.parametrize("size", SIZES)  # one at a time, since no state lasts for long
async def test_the_states_of_a_turn(house, page, outside, size):
    add_config(house, 'home.zone = "UTC"')
    await pair(page, house)
    await check(page, "idle", [size])
    await page.click("#ask")
    await expect(page.locator("#heard")).not_to_be_empty()
    await check(page, "listening", [size])
    await page.keyboard.press("Escape")

    thought, searched = threading.Event(), threading.Event()
    house.llm.on_request, outside.fault = lambda: thought.wait(30), lambda _: searched.wait(30)
    house.llm.tokens = tool_call("web_search", {"query": "foxes"})
    await type_question(page, "Look up where foxes live")
    for state, is_over in (("thinking", thought), ("checking", searched)):
        await reaches(page, state)
        await check(page, state, [size])
        is_over.set()
    await reaches(page, "speaking")

    house.llm.tokens = STORY_TOKENS
    await type_question(page, "Tell me about a fox")
    await expect(page.locator("#answer .said", has_text="boat")).to_be_visible()
    await check(page, "speaking", [size])
    await type_question(page, "What is five divided by zero?")
    await expect(page.locator("#face")).to_have_attribute("data-emotion", "puzzled")
    await reaches(page, "idle")
    await check(page, "puzzled", [size])
    await page.clock.set_fixed_time("2027-03-01T23:41:00Z")
    await page.reload()
    await expect(page.locator("body.night")).to_be_attached()
    await check(page, "asleep", [size])


async def test_the_cards_and_the_dialogs(house, page):
    add_config(house, 'home.zone = "UTC"')
    await pair(page, house)
    house.llm.rounds = [tool_call("web_search", {"query": "koalas"})]
    for kind, question in (CARDS | {"sources": "Look up koalas"}).items():
        await type_question(page, question)
        await expect(page.locator(f".card.{kind}")).to_be_visible()
        await expect(page.locator("#answer .said").first).to_be_attached()
        await check(page, kind)
    for dialog in ("recent", "typing", "settings"):
        await page.click(f"#open-{dialog}")
        await check(page, dialog)
        await page.keyboard.press("Escape")
    await page.click("#open-settings")
    await page.get_by_label("Show each turn's timings").check()
    await page.keyboard.press("Escape")
    await expect(page.locator("#timings")).to_be_visible()
    house.ctl("stop", "gateway")
    try:
        await expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        await check(page, "lost-with-timings")
    finally:
        house.ctl("start", "gateway")


async def test_the_shelf_and_the_lists(kitchen, page, tmp_path):
    (tmp_path / "Here Comes the Sun.mp3").write_bytes(tone(100))
    add_config(kitchen, "media.enabled = true", f'media.folder = "{tmp_path}"')
    kitchen.llm.tokens = ["1. Whisk two eggs into a cup of milk.\n2. Stir in the flour.\n3. Fry."]
    await page.clock.set_system_time(datetime.now(UTC))
    await pair(page, kitchen)

    async def ask(*questions):
        for question in questions:
            await type_question(page, question)
            await expect(page.locator("#answer .said").first).to_be_attached()

    await ask("Set a pasta timer for 11 minutes")
    await page.click("#start-over")
    await check(page, "timer")
    await ask("Timer for 90 minutes", "Pause it", "Play the sun", "Set an alarm for 7 on weekdays")
    await check(page, "timers-and-music")
    await ask("Add milk, eggs, macaroni and cheese, and two pounds of apples")
    await page.get_by_label("eggs").check()
    await check(page, "list")
    await page.click("#open-kept")
    await check(page, "lists")
    await page.keyboard.press("Escape")
    await ask("Stop the music", "How do I make pancakes?")
    await page.get_by_role("button", name="Next step").click()
    await expect(page.locator("#steps .step")).to_have_text("Stir in the flour.")
    await check(page, "steps")
    await ask("Close the recipe", "Remind me in 1 second to feed the cat", "Egg timer for 1 second")
    await expect(page.locator(".due")).to_have_count(2)
    await check(page, "ringing")
