"""What the kiosk shows, its settings, and what it does for itself."""

import json

import pytest
from playwright.async_api import expect

from tests.support.page import (
    STORY,
    STORY_TOKENS,
    TIME,
    add_config,
    reaches,
    sign_in,
    type_question,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")

WATCH_THE_FACE = """() => {
  window.levels = { listening: new Set(), speaking: new Set() };
  const note = () => levels[document.body.dataset.state]?.add(face.style.cssText);
  new MutationObserver(note).observe(face, { attributes: true });
}"""


async def test_the_face_follows_both_voices_and_the_words_light_up(house, new_page):
    house.llm.tokens = ["[exc", "ited] ", *STORY_TOKENS]
    page = await new_page("Tell me a story about a fox.")
    await sign_in(page, house)
    await page.evaluate(WATCH_THE_FACE)
    await page.click("#face")
    await expect(page.locator("#answer .said", has_text="sea")).to_be_visible()
    assert "home" not in "".join(await page.locator("#answer .said").all_text_contents())
    await expect(page.locator("#face")).to_have_attribute("data-emotion", "excited")
    await reaches(page, "idle")
    for place in ("#answer", "#announcement", "#exchanges .reply"):
        await expect(page.locator(place)).to_have_text(STORY)
    assert await page.evaluate("Math.min(levels.listening.size, levels.speaking.size)") > 5
    await page.click("#start-over")
    await expect(page.locator("#clock")).to_be_visible()
    await type_question(page, "And then?")
    await reaches(page, "speaking")
    assert "fox" not in str(house.llm.bodies[-1])


async def test_settings_take_effect_and_outlast_a_reload(house, new_page):
    page = await new_page()
    await sign_in(page, house)
    await page.click("#open-settings")
    await page.get_by_role("button", name="Test", exact=True).click()
    await page.wait_for_function("() => level.value > 0.2")
    await page.get_by_label("Theme").select_option("dark")
    await page.get_by_label("Volume").fill("0.1")
    await page.get_by_label("Wait after speech").fill("900")
    await page.get_by_label("Show each turn's timings").check()
    await expect(page.locator("#timings")).to_be_visible()
    await page.keyboard.press("Escape")
    await page.wait_for_function("() => tracks.every(track => track.readyState === 'ended')")
    await page.reload()
    await expect(page.locator("html")).to_have_css("color-scheme", "dark")
    await page.click("#ask")
    await expect(page.locator("#answer")).to_have_text(TIME)
    await reaches(page, "idle")
    await expect(page.locator("#timings")).to_contain_text("First sound sent")
    assert 0 < await page.evaluate("loudest") < 0.02
    await page.click("#open-settings")
    await expect(page.get_by_label("Wait after speech")).to_have_value("900")


@pytest.mark.parametrize(
    ("hours", "dimmed"),
    [
        ([], {"22:29": False, "22:30": True, "00:00": True, "06:29": True, "06:30": False}),
        (
            ['home.sleep_from = "1 pm"', 'home.sleep_until = "3 pm"'],
            {"14:00": True, "23:00": False},
        ),
    ],
)
async def test_it_sleeps_by_the_households_clock(house, new_page, hours, dimmed):
    add_config(house, 'home.zone = "Asia/Tokyo"', *hours)
    page = await new_page()
    await sign_in(page, house)
    for time, is_dimmed in dimmed.items():
        await page.clock.set_fixed_time(f"2027-03-01T{time}:00+09:00")
        await page.reload()
        await expect(page.locator("#time")).to_have_text(f"{int(time[:2]) % 12 or 12}{time[2:]}")
        await expect(page.locator("body.night")).to_have_count(int(is_dimmed))


async def test_after_an_upgrade_it_reloads_but_only_when_idle(house, new_page):
    def upgraded_gateway(route):
        def relay(data):
            frame = json.loads(data) if isinstance(data, str) else {"type": "audio"}
            if frame["type"] == "sync":
                syncs.append(frame)
            else:
                route.send(data)
            if frame["type"] == "end":
                build["build"] = "newer"
            if frame["type"] in ("sync", "end"):
                route.send(json.dumps(syncs[-1] | {"settings": syncs[-1]["settings"] | build}))

        route.connect_to_server().on_message(relay)

    page, syncs, loads, build = await new_page(), [], [], {}
    await page.clock.install()
    await page.route_web_socket("**/ws", upgraded_gateway)
    await sign_in(page, house)
    page.on("load", lambda _: loads.append(1))
    await type_question(page, "Spell giraffe")
    await reaches(page, "speaking")
    await reaches(page, "idle")
    await page.wait_for_timeout(2000)
    assert not loads
    async with page.expect_event("load"):
        await page.clock.fast_forward(60_000)


async def test_it_can_be_installed_and_asks_to_keep_the_screen_on(house, new_page):
    page = await new_page()
    await page.add_init_script(
        "window.locks = []; WakeLock.prototype.request = async () => locks[locks.length] = {};"
    )
    await sign_in(page, house)
    tools = await page.context.new_cdp_session(page)
    manifest = await tools.send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "fullscreen")
    for icon in json.loads(manifest["data"])["icons"]:
        assert (await page.request.get(house.url + icon["src"])).ok
    await page.evaluate(
        "locks[0].onrelease(), document.dispatchEvent(new Event('visibilitychange'))"
    )
    assert await page.evaluate("locks.length") == 2
