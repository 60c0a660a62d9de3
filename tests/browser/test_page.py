"""The page in Chromium, with a WAV as its microphone."""

import asyncio
import json
import re

from playwright.async_api import expect

from tests.support.page import QUESTION, TIME, frames_sent, reaches, sign_in


async def microphones(page):
    return await page.evaluate("tracks.map(track => track.readyState)")


async def test_a_tap_and_a_question_get_a_spoken_answer(stack, new_page):
    page = await new_page()
    sent = frames_sent(page)
    await sign_in(page, stack)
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


async def test_words_spoken_before_the_socket_opens_are_kept(stack, new_page):
    page = await new_page()

    async def connect_late(route):
        await asyncio.sleep(3)
        route.connect_to_server()

    await page.route_web_socket("**/ws", connect_late)
    await sign_in(page, stack)
    await page.click("#ask")
    await expect(page.locator("#answer")).to_have_text(TIME)
    await expect(page.locator("#heard")).to_have_text(QUESTION)


async def test_done_on_the_last_syllable_keeps_it(stack, new_page, speech):
    text = "Count up to twenty-five"
    page = await new_page(text)
    sent = frames_sent(page)
    await sign_in(page, stack)
    # Timed inside the page, from the moment that the microphone starts.
    await page.evaluate(
        """ms => new MutationObserver(() => {
            if (document.body.dataset.state === "listening") setTimeout(() => ask.click(), ms);
        }).observe(document.body, { attributes: true })""",
        len(speech(text)) / 16 - 50,
    )
    await page.click("#ask")
    # Until the answer begins, the words shown may be only a caption.
    await expect(page.locator("#answer")).not_to_be_empty()
    await expect(page.locator("#heard")).to_have_text(re.compile("25|twenty.five"))
    kinds = [frame["type"] for frame in sent]
    assert "audio" not in kinds[kinds.index("done") :]


async def test_stop_discards_a_question_and_silences_an_answer(stack, new_page):
    page = await new_page("Tell me a long story about a dragon.")
    sent = frames_sent(page)
    await sign_in(page, stack)
    for state in ("listening", "speaking"):
        await page.click("#ask")
        await reaches(page, state)
        await page.wait_for_timeout(300)
        await page.click("#stop")
        await reaches(page, "idle")
    await page.wait_for_timeout(300)
    assert await page.evaluate("loudest") > 0
    await page.evaluate("loudest = 0")
    await page.wait_for_timeout(1500)
    assert await page.evaluate("loudest") == 0
    assert await microphones(page) == ["ended", "ended"]
    steps = [frame["type"] for frame in sent if frame["type"] in ("listen", "done", "cancel")]
    assert steps == ["listen", "cancel", "listen", "cancel"]


async def test_a_link_that_drops_in_mid_question_costs_no_words(stack, new_page):
    page, routes = await new_page(), []
    await page.route_web_socket("**/ws", lambda one: routes.append((one, one.connect_to_server())))
    await sign_in(page, stack)
    await page.click("#ask")
    await reaches(page, "listening")
    await page.wait_for_timeout(500)
    for side in routes[0]:
        await side.close()
    await expect(page.locator("#answer")).to_have_text(TIME)
    await expect(page.locator("#heard")).to_have_text(QUESTION)
    assert len(routes) == 2


async def test_words_from_the_gateway_stay_text(stack, new_page):
    page, markup = await new_page(), "<img src=x><b>bold</b>"

    def scripted_gateway(route):
        def answer(_):
            for kind in ("heard", "piece", "error"):
                frame = {"type": kind, "turn": 1, "offset": 0, "text": markup, "message": markup}
                route.send(json.dumps(frame))

        route.on_message(answer)
        route.send(json.dumps({"type": "ready", "session": "s", "next_turn": 1, "resend": False}))

    await page.route_web_socket("**/ws", scripted_gateway)
    await page.goto(stack.url)
    await page.click("#ask")
    for place in ("#heard", "#answer", "#notice"):
        await expect(page.locator(place)).to_have_text(markup)


async def test_a_stranger_and_a_blocked_microphone_are_told_the_fix(stack, new_page):
    page = await new_page(allow_microphone=False)
    await page.goto(stack.url)
    await expect(page.get_by_role("alert")).to_contain_text("inglenook link")
    await sign_in(page, stack)
    await page.click("#ask")
    await expect(page.get_by_role("alert")).to_contain_text("The microphone is blocked")
    await reaches(page, "idle")


async def test_playback_has_no_seam_between_frames(stack, new_page):
    page = await new_page()
    await page.goto(stack.url)
    worst = await page.evaluate(
        """async () => {
            const { Speaker } = await import("./speaker.js");
            const context = new OfflineAudioContext(1, 44100, 44100);
            await context.audioWorklet.addModule("playback-worklet.js");
            const tone = (rate, at) => Math.sin((2 * Math.PI * 1000 * at) / rate) / 2;
            const pcm = Int16Array.from({ length: 24000 }, (_, at) => 32768 * tone(24000, at));
            const speaker = new Speaker({ context }, () => {});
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
