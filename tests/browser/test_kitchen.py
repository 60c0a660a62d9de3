"""Timers, lists and music on the page, in more than one browser."""

import re
from contextlib import suppress

import httpx
import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.support.page import (
    SOUND_ONLY_IN_A_TAP,
    STORY_TOKENS,
    add_config,
    is_silent,
    pair,
    reaches,
    sign_in_as_owner,
    sounds,
    type_question,
)
from tests.support.radio import RadioServer, tone
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = "<img src=x onerror=alert(1)>"
# The level that is asked of the music, which is the only gain that is ever faded.
WATCH_MUSIC = """
const fade = AudioParam.prototype.setTargetAtTime;
AudioParam.prototype.setTargetAtTime = function (level, ...rest) {
  window.musicLevel = level;
  return fade.call(this, level, ...rest);
};"""


@pytest_asyncio.fixture(loop_scope="session")
async def tablet(kitchen, new_page):
    page = await new_page("Set a pasta timer for nine seconds.")
    await page.add_init_script(WATCH_MUSIC)
    await pair(page, kitchen)
    return page


def is_serving(stack):
    with suppress(httpx.TransportError), stack.https() as client:
        return client.get("/").is_success


async def answered(page, question):
    await type_question(page, question)
    await reaches(page, "speaking")
    await reaches(page, "idle")


async def keeps_sounding(page):
    await page.evaluate("loudest = 0")
    await sounds(page)


async def test_two_browsers_share_a_timer_and_a_list(kitchen, tablet, new_page):
    phone = await new_page()
    await pair(phone, kitchen)
    await phone.click("h1")  # so that nothing but the gateway's word keeps it silent
    await tablet.click("#ask")
    for page in (tablet, phone):
        await expect(page.locator(".timer .title")).to_have_text("Pasta timer")
    for face in (r"0:0[5-9]", r"0:0[1-4]"):
        await expect(tablet.locator(".timer .digits")).to_have_text(re.compile(face))
    await expect(tablet.locator("#answer")).to_have_text("Your pasta timer is done.")
    await reaches(tablet, "idle")
    await keeps_sounding(tablet)
    assert await phone.evaluate("loudest") == 0
    await tablet.click("#stop")
    await expect(phone.locator(".timer")).to_have_count(0)
    assert await is_silent(tablet)

    await phone.click("#open-kept")
    await type_question(tablet, f"Add milk and {MARKUP} to the shopping list")
    await tablet.get_by_label("milk").check()
    await expect(phone.get_by_label("milk")).to_be_checked()
    await phone.get_by_label(MARKUP).check()
    await expect(tablet.get_by_label(MARKUP)).to_be_checked()


async def test_the_page_rings_with_no_server_and_its_stop_arrives_later(kitchen, tablet):
    await answered(tablet, "Timer for 15 seconds")
    kitchen.ctl("stop", "brain", "gateway")
    try:
        kitchen.ctl("start", "gateway")  # which has not heard of the timer
        await until(lambda: is_serving(kitchen))
        await tablet.reload()
        await expect(tablet.locator(".timer")).to_be_visible()
        await tablet.click("h1")
        kitchen.ctl("stop", "gateway")
        await expect(tablet.locator(".timer.due")).to_be_visible()
        await sounds(tablet)
        await tablet.get_by_role("button", name="Stop 0:15 timer").click()
        assert await is_silent(tablet)
    finally:
        kitchen.ctl("start", "brain", "gateway")
    await tablet.wait_for_function("() => sessionStorage['inglenook.touches'] == '[]'")
    assert kitchen.json("ask", "How long is left?")[0]["text"] == "You don't have any timers."


async def test_a_reloaded_page_asks_for_a_tap_and_its_alarm_rings_again_after_a_snooze(tablet):
    await answered(tablet, "Wake me in 12 seconds")
    await tablet.add_init_script(SOUND_ONLY_IN_A_TAP)
    await tablet.reload()
    await expect(tablet.locator("#notice")).to_contain_text("Tap the screen once")
    await tablet.click("h1")
    await expect(tablet.locator("#notice")).to_be_empty()
    await tablet.reload()
    await expect(tablet.locator(".alarm.due")).to_be_visible()
    assert await is_silent(tablet)
    await tablet.click("h1")
    await sounds(tablet)
    await type_question(tablet, "Snooze for 5 seconds")
    await expect(tablet.locator(".alarm")).to_have_count(0)
    await expect(tablet.locator("body.ringing .alarm.due")).to_be_visible()
    await tablet.get_by_role("button", name="Snooze").click()
    await tablet.click("#open-kept")
    await expect(tablet.locator("#later li")).to_have_count(1)
    await reaches(tablet, "idle")
    assert await is_silent(tablet)


async def test_music_ducks_and_stop_takes_the_ring_the_speech_and_then_it(
    kitchen, tablet, tmp_path
):
    for name, seconds in (("1 Short.mp3", 1), ("2 Long.mp3", 200)):
        (tmp_path / "Band").mkdir(exist_ok=True)
        (tmp_path / "Band" / name).write_bytes(tone(seconds))
    add_config(kitchen, "media.enabled = true", f'media.folder = "{tmp_path}"')
    await answered(tablet, "Play Band")
    await expect(tablet.locator("#music .title")).to_have_text("Long, from Band")
    await keeps_sounding(tablet)
    usual = await tablet.evaluate("musicLevel")

    kitchen.llm.tokens = STORY_TOKENS * 2
    await type_question(tablet, "Timer for 3 seconds")
    await expect(tablet.locator(".timer")).to_be_visible()
    await type_question(tablet, "Tell me about a fox")
    await reaches(tablet, "speaking")
    assert await tablet.evaluate("musicLevel") == pytest.approx(0.15 * usual)
    await expect(tablet.locator("body.ringing[data-state=speaking]")).to_be_attached()
    await tablet.click("#stop")
    await expect(tablet.locator("body:not(.ringing)[data-state=speaking]")).to_be_attached()
    await tablet.click("#stop")
    await reaches(tablet, "idle")
    assert await tablet.evaluate("musicLevel") == usual
    await keeps_sounding(tablet)
    await tablet.click("#stop")
    assert await is_silent(tablet)


async def test_the_radio_outlasts_the_gateway_and_says_when_its_station_dies(kitchen, tablet):
    with RadioServer() as radio:
        radio.sound = tone(4)
        add_config(kitchen, "media.enabled = true", f'media.stations.Four = "{radio.url}/live"')
        await answered(tablet, "Play the radio")
        await keeps_sounding(tablet)
        asked = len(radio.requests)
        kitchen.process("gateway").kill()
        await until(lambda: len(radio.requests) > asked, within_s=60)
        await keeps_sounding(tablet)
        radio.is_on_air = False
        await expect(tablet.locator("#answer")).to_have_text("Sorry, I have lost Four.")
        await expect(tablet.locator("#music")).to_be_empty()


async def test_the_owner_sees_the_list_and_erases_a_memory(kitchen, new_page):
    for words in ("Add tea", f"Remember that the key is in {MARKUP}", "Set an alarm for noon"):
        kitchen.json("ask", words)
    page = await new_page()
    await sign_in_as_owner(page, kitchen)
    await page.get_by_label("tea", exact=True).check()
    await page.get_by_role("button", name=f"Erase the key is in {MARKUP}").click()
    await page.get_by_role("button", name="Cancel Alarm").click()
    await expect(page.locator("#memory-count")).to_have_text("There are none.")
    await expect(page.locator("#deadlines")).to_be_empty()
    assert kitchen.json("lists")[0]["items"][0]["ticked"]
