"""A tablet's way in over HTTPS, and the owner's page."""

import json

import pytest
from playwright.async_api import Error, expect

from tests.support.loopback import tool_call
from tests.support.page import (
    STORY_TOKENS,
    TIME,
    add_config,
    is_silent,
    pair,
    reaches,
    sign_in_as_owner,
    sounds,
    type_question,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = '<img src=x onerror=alert(1)><b>bold</b> &amp; "q"'


async def test_a_tablet_is_set_up_paired_answered_interrupted_and_revoked(
    house, new_page, open_page
):
    with pytest.raises(Error, match="ERR_CERT_AUTHORITY_INVALID"):
        await (await open_page()).goto(house.https_url)
    add_config(house, 'home.zone = "UTC"')
    house.llm.tokens = STORY_TOKENS
    tablet, laptop = await new_page(), await new_page()
    addresses = []
    tablet.on("request", lambda request: addresses.append(request.url))
    tablet.on("websocket", lambda socket: addresses.append(socket.url))
    await tablet.goto(house.set_up_url)
    await tablet.get_by_role("link", name="Open Inglenook").click()
    await expect(tablet.locator("#code")).not_to_be_empty()
    await expect(tablet.locator("#ask")).to_be_hidden()

    await sign_in_as_owner(laptop, house)
    await laptop.get_by_label("Its six digits").fill(await tablet.inner_text("#code"))
    await laptop.get_by_label("Call it").fill("Pantry")
    await laptop.get_by_role("button", name="Let it in").click()

    await type_question(tablet, "Tell me about a fox")
    await sounds(tablet)
    await tablet.click("#ask")
    await expect(tablet.locator("#answer")).to_have_text(TIME)
    await reaches(tablet, "idle")
    (cookie,) = await tablet.context.cookies()
    assert not any(cookie["value"] in address for address in addresses)
    assert await tablet.evaluate("document.cookie") == ""

    await type_question(tablet, "Tell me about a fox")
    await reaches(tablet, "speaking")
    laptop.on("dialog", lambda question: question.accept())
    await laptop.get_by_role("button", name="Remove Pantry").click()
    await expect(tablet.locator("#code")).to_be_visible()
    assert await is_silent(tablet)
    assert "fox" not in await tablet.locator("body").text_content()
    await tablet.goto(f"{house.https_url}/admin")
    await expect(tablet.locator("#sign-in")).to_be_visible()


async def test_a_blocked_or_missing_microphone_is_told_with_its_fix(house, new_page):
    page = await new_page(allow_microphone=False)
    await pair(page, house)
    await page.click("#ask")
    await expect(page.get_by_role("alert")).to_contain_text("The microphone is blocked. Allow it")
    await page.evaluate(
        """() => { navigator.mediaDevices.getUserMedia =
            () => Promise.reject(new DOMException("", "NotFoundError")); }"""
    )
    await page.click("#ask")
    await expect(page.get_by_role("alert")).to_contain_text("There is no microphone. Plug one in")
    await type_question(page, "What time is it?")
    await expect(page.locator("#answer")).to_have_text(TIME)


async def test_the_first_run_sets_the_household_up(house, new_page):
    page = await new_page()
    await sign_in_as_owner(page, house)
    await expect(page.locator("body")).to_have_attribute("data-screen", "first-run")
    await page.get_by_label("The assistant's name").fill("Ember")
    await page.get_by_label("Time zone").fill("Asia/Tokio")
    await page.keyboard.press("Enter")
    await expect(page.locator("#household .outcome")).to_contain_text("did you mean Asia/Tokyo")
    await page.get_by_label("Time zone").fill("Asia/Tokyo")
    await page.keyboard.press("Enter")
    await expect(page.locator("#persona textarea")).to_have_value("Name: Ember\n")
    assert "Asia/Tokyo" in house.home.config_file.read_text()
    await page.get_by_role("button", name="Hear").click()
    await sounds(page)
    async with house.client() as client:
        await client.ask("What time is it?")
    await expect(page.locator("#times rect.skill").last).to_be_attached()
    await expect(page.locator("#services li", has_text="brain")).to_contain_text("ready")


async def test_markup_stays_text_everywhere(house, new_page, outside):
    add_config(house, f'online.search_url = "{outside.url}"', 'home.zone = "UTC"')
    outside.hits = [{"title": MARKUP, "url": f"https://{MARKUP}", "content": "Koalas sleep."}]
    house.llm.rounds, house.llm.tokens = [tool_call("web_search", {"query": "koalas"})], ["Zzz"]
    page = await new_page()

    def mark_the_reply_up(route):  # on its way, since the brain takes a model's tags out
        def relay(data):
            is_text = isinstance(data, str)
            route.send(data.replace('"Zzz"', json.dumps(MARKUP)) if is_text else data)

        route.connect_to_server().on_message(relay)

    await page.route_web_socket("**/ws", mark_the_reply_up)
    await pair(page, house)
    await page.click("#open-settings")
    await page.get_by_label("Name").fill(MARKUP)
    await page.get_by_role("button", name="Close").click()
    await type_question(page, question := f"Look up {MARKUP}")
    await expect(page.locator(".sources .title")).to_have_text(MARKUP)
    await reaches(page, "idle")
    for place in ("#heard", "#exchanges .question"):
        await expect(page.locator(place)).to_have_text(question)
    for place in ("#answer", "#exchanges .reply"):
        await expect(page.locator(place)).to_have_text(MARKUP)
    assert await page.locator("img, b").count() == 0
    await sign_in_as_owner(page, house)
    await expect(page.locator("#devices strong").last).to_have_text(MARKUP)
    assert await page.locator("#devices :is(img, b)").count() == 0
