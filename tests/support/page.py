"""Driving the page, and watching what it sends."""

import base64
import json
import re

from playwright.async_api import expect

from common.audio import to_pcm
from tests.support.stack import PASSWORD

expect.set_options(timeout=30_000)

RATE = 48_000
TIME = re.compile(r"It's \d+:\d\d [AP]M\.")
QUESTION = re.compile(r"what time is it", re.IGNORECASE)
STORY = "A fox lived by the sea. It had a red boat. One day it rained. The fox stayed at home."
STORY_TOKENS = [f"{word} " for word in STORY.split()]
# No phrase is in it twice, since a caption that repeats itself is not shown.
RAMBLE = (
    "Tell me a story about the fox who lived beside our old red barn with his little sister and "
    "went sailing every morning before breakfast to look for treasure under some distant island "
    "where nobody had ever been except one very sleepy pirate called Jack"
)

# Safari's rule, which is stricter than Chromium's.
SOUND_ONLY_IN_A_TAP = """
window.contexts = [];
let inTap = false;
addEventListener("click", () => { inTap = true; setTimeout(() => (inTap = false)); }, true);
window.AudioContext = class extends AudioContext {
  constructor(options) { super(options); contexts.push(this); this.suspend(); }
  resume() { return inTap ? super.resume() : Promise.reject(); }
};
"""


def for_the_room(samples):
    """Sound at RATE, as `room.js` takes it."""
    return {"base64": base64.b64encode(to_pcm(samples)).decode(), "sampleRate": RATE}


async def set_echo(page, db, late_s):
    await page.evaluate("setEcho", {"gain": 10 ** (db / 20), "lateS": late_s})


async def choose_listening(page, listening="wake", **switches):
    await page.click("#open-settings")
    await page.select_option("[name=listening]", listening)
    await expect(page.locator("[name=follow_up]")).to_be_checked(checked=listening != "tap")
    for name, is_on in switches.items():
        await page.set_checked(f"[name={name}]", is_on)
        await expect(page.locator("#settings-outcome")).to_have_text("Saved.")
    await page.keyboard.press("Escape")
    await expect(page.locator("#mute")).to_be_visible()


async def invites(page, text="Say “Alexa”"):
    await expect(page.locator("#state")).to_have_text(text)


async def sign_in(page, stack):
    await page.goto(stack.json("link")[0]["sign_in"])


async def reaches(page, state):
    await expect(page.locator("body")).to_have_attribute("data-state", state)


def frames_sent(page):
    frames = []

    def note(data):
        frames.append(json.loads(data) if isinstance(data, str) else {"type": "audio"})

    page.on("websocket", lambda socket: socket.on("framesent", note))
    return frames


async def pair(page, house):
    """Over the house's HTTPS, by the command line."""
    await page.goto(house.https_url)
    await expect(page.locator("#code")).not_to_be_empty()
    house.json("devices", "approve", *(await page.inner_text("#code")).split())
    await expect(page.locator("#ask")).to_be_visible()


async def sign_in_as_owner(page, house):
    house.open_to_the_house()  # an earlier test may have locked this address out
    await page.goto(f"{house.https_url}/admin")
    await page.fill("#sign-in [name=password]", PASSWORD)
    await page.keyboard.press("Enter")
    await expect(page.locator("#household [name=name]")).not_to_have_value("")


async def type_question(page, question):
    await page.click("#open-typing")
    await page.fill("#question", question)
    await page.keyboard.press("Enter")


async def sounds(page, within_ms=30_000):
    await page.wait_for_function("() => loudest > 0.05", timeout=within_ms)


async def is_silent(page):
    await page.wait_for_timeout(300)
    await page.evaluate("loudest = 0")
    await page.wait_for_timeout(1200)
    return await page.evaluate("loudest") == 0


def add_config(stack, *lines):
    before = stack.home.config_file.read_text()
    stack.home.config_file.write_text("\n".join([*lines, before]))


async def live_microphones(page):
    return (await microphones(page)).count("live")


async def microphones(page):
    return await page.evaluate("tracks.map(track => track.readyState)")
