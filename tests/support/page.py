"""Driving the page, and watching what it sends."""

import json
import re

from playwright.async_api import expect

expect.set_options(timeout=60_000)

TIME = re.compile(r"It's \d+:\d\d [AP]M\.")
QUESTION = re.compile(r"what time is it", re.IGNORECASE)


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
