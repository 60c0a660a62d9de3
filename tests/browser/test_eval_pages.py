import pytest
from playwright.async_api import expect

from common.audio import VOICE_RATE, to_pcm
from inglenook.eval.audio import as_mp3
from inglenook.eval.hearing.dataset import read_folder
from tests.support.recorder import recorder
from tests.support.runs import evaluate, save, turn

pytestmark = pytest.mark.asyncio(loop_scope="session")

HOSTILE = '<img src=x onerror="document.title=1"> $\\x$ </details>'


async def test_the_report_stands_alone_and_plays(new_page, speech, tmp_path):
    turns = [turn(HOSTILE, HOSTILE, {"say": HOSTILE}, answer_sound="1.mp3"), turn(2, "Yes.")]
    run = save(tmp_path / "run", turns, persona=HOSTILE)
    (run / "sounds").mkdir()
    (run / "sounds/1.mp3").write_bytes(as_mp3(to_pcm(speech("Hello", VOICE_RATE)), VOICE_RATE))
    evaluate("score", run, "--baseline", run)
    alone = (run / "report.html").rename(tmp_path / "alone.html")
    page, fetched = await new_page(), []
    page.on("request", lambda request: fetched.append(request.url))
    await page.goto(alone.as_uri())
    await expect(page.get_by_text(HOSTILE, exact=True).first).to_be_visible()
    assert await page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True, True]
    await page.locator("h1").click()
    await page.locator("audio").evaluate("audio => audio.play()")
    await page.wait_for_function("() => document.querySelector('audio').ended")
    assert [url for url in fetched if not url.startswith("data:")] == [alone.as_uri()]


async def test_a_child_is_led_through_recording_on_a_tablet(new_page, house, tmp_path):
    (lines := tmp_path / "lines.txt").write_text("What is the time?\nWhy is grass green?\n")
    page = await new_page("What time is it?")
    with recorder(house, folder := tmp_path / "voices", "--lines", lines, "--tablet") as url:
        await page.goto(url)
        await page.get_by_label("Who is speaking?").fill("Zoë")
        await page.get_by_role("button", name="Start").click()
        await page.get_by_role("button", name="Record").click()
        await page.wait_for_function("() => tracks.length > 0")
        await page.wait_for_timeout(2000)
        await page.get_by_role("button", name="Stop").click()
        await page.get_by_role("button", name="Listen").click()
        await page.wait_for_function("() => window.loudest > 0.05")
        await page.get_by_label("If other words were said").fill("What time is it?")
        await page.get_by_role("button", name="Keep").dblclick()
        await expect(page.get_by_text("Why is grass green?")).to_be_visible()
        await page.get_by_role("button", name="Finish").click()
        await expect(page.get_by_role("status")).to_contain_text("Recordings saved: 1.")
        assert await page.evaluate("tracks.every(track => track.readyState === 'ended')")
    (clip,) = read_folder(folder, pytest.fail)
    assert (clip.speaker, clip.text) == ("Zoë", "What time is it?")
    assert house.json("probe", "stt", folder / clip.name)[0]["text"] == clip.text
