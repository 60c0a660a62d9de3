"""One Chromium for all of a process's tests, and a fresh context for each page."""

import base64
import hashlib
import json
from contextlib import AsyncExitStack
from pathlib import Path

import pytest_asyncio
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.async_api import async_playwright

from harness.browser import launch
from tests.support.page import RATE, for_the_room

ROOM = Path(__file__).with_name("room.js")


def trust_flag(authority):
    """Chromium then takes a chain that ends in this key, and no other."""
    key = x509.load_pem_x509_certificate(authority.read_bytes()).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
    return f"--ignore-certificate-errors-spki-list={base64.b64encode(digest.digest()).decode()}"


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def chromium():
    """Gives the browser that has these flags, and starts it only the first time."""
    browsers = {}
    async with async_playwright() as playwright, AsyncExitStack() as stack:

        async def with_flags(flags, allow_microphone):
            if (key := (flags, allow_microphone)) not in browsers:
                browser = await launch(playwright, flags, allow_microphone=allow_microphone)
                browsers[key] = await stack.enter_async_context(browser)
            return browsers[key]

        yield with_flags


@pytest_asyncio.fixture(loop_scope="session")
async def open_page(chromium):
    """Opens a page in a browser with `flags`. A fault in its scripts fails the test."""
    faults = []

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    async with AsyncExitStack() as stack:

        async def open_page(*flags, allow_microphone=True, **room):
            browser = await chromium(flags, allow_microphone)
            motion = "no-preference" if room.get("isAnimated") else "reduce"
            size = {"width": 800, "height": 600}
            context = await browser.new_context(viewport=size, reduced_motion=motion)
            stack.push_async_callback(context.close)
            context.on("weberror", lambda fault: faults.append(fault.error))
            context.on("console", on_console)
            settings = f"Object.assign(window, {json.dumps(room)});"
            await context.add_init_script(settings + ROOM.read_text("utf-8"))
            return await context.new_page()

        yield open_page
    assert faults == []


@pytest_asyncio.fixture(loop_scope="session")
async def new_page(open_page, house, speech):
    """Opens a page that trusts the house. Its microphone says `text` each time it is opened."""

    async def new_page(text="What time is it?", **options):
        said = text and for_the_room(speech(text, RATE))
        return await open_page(trust_flag(house.authority), saidAtEachOpening=said, **options)

    return new_page
