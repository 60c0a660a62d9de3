"""The page in Chromium, with a microphone that says a question each time it is opened."""

import asyncio
import re
import time

import pytest
from playwright.async_api import expect

from harness.browser import as_microphone
from tests.support.page import (
    QUESTION,
    RAMBLE,
    RATE,
    SOUND_ONLY_IN_A_TAP,
    STORY_TOKENS,
    TIME,
    frames_sent,
    is_silent,
    microphones,
    reaches,
    sign_in,
    sounds,
    type_question,
)
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.mark.parametrize("socket_late_s", [0, 3])
async def test_the_first_word_after_the_first_tap_is_kept(house, new_page, socket_late_s):
    page = await new_page("Fifteen minute timer")

    async def connect_late(route):
        await asyncio.sleep(socket_late_s)
        route.connect_to_server()

    await page.route_web_socket("**/ws", connect_late)
    await sign_in(page, house)
    await page.click("#ask")
    await expect(page.locator("#answer")).not_to_be_empty()
    await expect(page.locator("#heard")).to_have_text(re.compile("^(15|fifteen).minute", re.I))


async def test_done_on_the_last_syllable_keeps_it(house, new_page, speech):
    text = "Count up to twenty-five"
    page = await new_page(text)
    sent = frames_sent(page)
    await sign_in(page, house)
    # Timed inside the page, from the moment that the microphone starts.
    await page.evaluate(
        """ms => new MutationObserver(() => {
            if (document.body.dataset.state === "listening") setTimeout(() => ask.click(), ms);
        }).observe(document.body, { attributeFilter: ["data-state"] })""",
        len(speech(text)) / 16 - 100,
    )
    await page.click("#ask")
    # Until the answer begins, the words shown may be only a caption.
    await expect(page.locator("#answer")).not_to_be_empty()
    await expect(page.locator("#heard")).to_have_text(re.compile("25|twenty.five"))
    kinds = [frame["type"] for frame in sent]
    assert "audio" not in kinds[kinds.index("done") :]


async def test_stop_answers_a_question_drops_a_thought_and_silences_an_answer(house, new_page):
    house.llm.tokens, house.llm.token_s = STORY_TOKENS, 0.5
    page = await new_page(RAMBLE)
    sent = frames_sent(page)
    await sign_in(page, house)
    await page.click("#ask")
    await reaches(page, "listening")
    await page.wait_for_timeout(2500)
    await page.click("#stop")
    await expect(page.locator("#answer")).to_contain_text("A fox")
    await reaches(page, "speaking")
    await sounds(page)
    await page.click("#stop")
    await reaches(page, "idle")
    assert await is_silent(page)
    house.llm.hung_up.clear()
    await type_question(page, "Tell me another")
    await until(lambda: "another" in str(house.llm.bodies[-1]))
    await page.click("#stop")
    await until(house.llm.hung_up.is_set)
    assert await is_silent(page)
    steps = [one["type"] for one in sent if one["type"] in ("listen", "ask", "done", "cancel")]
    assert steps == ["listen", "done", "cancel", "ask", "cancel"]


async def test_the_space_bar_asks_and_escape_discards_and_the_microphone_shows(house, new_page):
    page = await new_page("Tell me a long story about a dragon.")
    sent = frames_sent(page)
    await sign_in(page, house)
    await page.keyboard.press("Space")
    await reaches(page, "listening")
    await expect(page.locator("#microphone-state")).to_have_text("Mic on")
    await page.keyboard.press("Escape")
    await expect(page.locator("#microphone-state")).to_have_text("Mic off")
    assert await microphones(page) == ["ended"]
    steps = [frame["type"] for frame in sent if frame["type"] in ("listen", "done", "cancel")]
    assert steps == ["listen", "cancel"]


async def test_a_link_that_drops_in_mid_question_costs_no_words(house, new_page):
    page, routes = await new_page(), []
    await page.route_web_socket("**/ws", lambda one: routes.append((one, one.connect_to_server())))
    await sign_in(page, house)
    await page.click("#ask")
    await reaches(page, "listening")
    await page.wait_for_timeout(500)
    for side in routes[0]:
        await side.close()
    await expect(page.locator("#answer")).to_have_text(TIME)
    await expect(page.locator("#heard")).to_have_text(QUESTION)
    assert len(routes) == 2


async def test_a_late_reply_is_heard_and_blocked_sound_is_shown(house, new_page):
    page = await new_page()
    await page.add_init_script(SOUND_ONLY_IN_A_TAP)
    await sign_in(page, house)
    house.llm.on_request = lambda: time.sleep(8)
    await page.click("#open-typing")
    await page.fill("#question", "Say hello")
    await page.get_by_role("button", name="Send").click()
    await expect(page.locator("#answer")).to_have_text("Hello there.")
    await page.evaluate("loudest = 0")  # of "one moment"
    await sounds(page)
    await reaches(page, "idle")

    house.llm.on_request = lambda: time.sleep(1)
    await type_question(page, "Say it again")
    await page.evaluate("contexts[0].suspend()")  # as a locked screen does
    await expect(page.get_by_role("alert")).to_contain_text("The sound is blocked")
    assert await is_silent(page)
    await page.get_by_role("alert").click()
    await sounds(page)
    await expect(page.get_by_role("alert")).to_have_text("")
    assert await page.evaluate("contexts.length") == 1


async def test_the_audio_context_rests_when_idle_and_is_replaced_in_time(house, new_page):
    page = await new_page()
    await page.add_init_script(SOUND_ONLY_IN_A_TAP)
    await sign_in(page, house)
    for _ in range(20):
        await page.click("#ask")
        await reaches(page, "listening")
        await page.keyboard.press("Escape")
    await page.wait_for_function("() => contexts.every(one => one.state === 'suspended')")
    await page.click("#ask")
    await expect(page.locator("#answer")).to_have_text(TIME)
    await sounds(page)
    assert await page.evaluate("contexts.map(one => one.state)") == ["closed", "running"]


async def test_playback_has_no_seam_between_frames(house, new_page):
    page = await new_page()
    await page.goto(house.url)
    worst = await page.evaluate(
        """async () => {
            const { Speaker } = await import("/kiosk/audio/speaker.js");
            const context = new OfflineAudioContext(1, 44100, 44100);
            await context.audioWorklet.addModule("/kiosk/audio/playback-worklet.js");
            const tone = (rate, at) => Math.sin((2 * Math.PI * 1000 * at) / rate) / 2;
            const pcm = Int16Array.from({ length: 24000 }, (_, at) => 32768 * tone(24000, at));
            const graph = { context, output: context.destination };
            const audio = Object.assign(new EventTarget(), { graph, acquire() {} });
            const speaker = new Speaker(audio, () => {});
            for (let at = 0; at < pcm.length; at += 997) {
                speaker.add(new Int16Array(500).fill(30000)); // a torn piece, which must not sound
                speaker.rewind(at);
                speaker.add(pcm.slice(at, at + 997));
            }
            await new Promise((resolve) => setTimeout(resolve, 500));
            const played = (await context.startRendering()).getChannelData(0);
            const errors = played.map((sample, at) => Math.abs(sample - tone(44100, at)));
            return Math.max(...errors.slice(10, -10));
        }"""
    )
    assert worst < 0.01


async def test_what_the_browsers_own_microphone_hears_arrives(house, open_page, speech, tmp_path):
    """The word is said many times, since a busy machine loses some of that microphone's sound."""
    flags = as_microphone(tmp_path / "question.wav", speech("fox " * 12, RATE), RATE)
    page = await open_page(*flags, hasOwnMicrophone=True)
    await sign_in(page, house)
    await page.click("#ask")
    await expect(page.locator("#answer")).to_have_text("Hello there.")
    await expect(page.locator("#heard")).to_contain_text("fox")
