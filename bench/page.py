"""Starts the home in INGLENOOK_HOME, and measures the kiosk's memory and its idling.

    python -m bench.page [--turns 200]

It exits non-zero if the page is still growing, or if it idles at 5% of a core or more.
"""

import argparse
import asyncio
import sys
from contextlib import closing
from statistics import median

import psutil
from playwright.async_api import Browser, CDPSession, Page, async_playwright

from bench.support import percent_of_a_core, report, running
from common.audio import MIC_RATE, from_pcm
from common.storage.home import Home
from harness.browser import as_microphone, launch
from harness.speech import speak
from inglenook.clients import gateway_url
from services.gateway.auth.codes import SignInCodes

_TYPED = ("Spell giraffe", "John 3:16", "Why is snow cold?", "Two feet in inches")
_SAMPLE_EVERY = 10
_IDLE_S = 60
_MOST_IDLE_PERCENT = 5
_MOST_GROWTH = 1.05


async def _take_turn(page: Page, number: int) -> None:
    """Every other one is spoken and heard out. The rest are typed, and stopped."""
    if number % 2:
        await page.click("#ask")
        await page.locator("[data-state=speaking]").wait_for()
    else:
        await page.click("#open-typing")
        await page.fill("#question", _TYPED[number // 2 % len(_TYPED)])
        await page.keyboard.press("Enter")
        await page.locator("#answer .said").first.wait_for()
        await page.keyboard.press("Escape")


async def _processes(browser: Browser, kind: str = "") -> list[psutil.Process]:
    session = await browser.new_browser_cdp_session()
    listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    await session.detach()
    return [psutil.Process(one["id"]) for one in listed if kind in one["type"]]


async def _levels(tools: CDPSession, renderers: list[psutil.Process]) -> dict[str, float]:
    await tools.send("HeapProfiler.collectGarbage")
    counts = await tools.send("Memory.getDOMCounters")
    return {
        "heap_mb": (await tools.send("Runtime.getHeapUsage"))["usedSize"] / 1e6,
        "renderer_mb": sum(one.memory_full_info().uss for one in renderers) / 1e6,
        "nodes": counts["nodes"],
        "listeners": counts["jsEventListeners"],
    }


async def _is_level(browser: Browser, page: Page, turns: int) -> bool:
    tools, samples = await page.context.new_cdp_session(page), []
    for number in range(1, turns + 1):
        await _take_turn(page, number)
        await page.locator("[data-state=idle]").wait_for()
        if number % _SAMPLE_EVERY == 0:
            samples.append(await _levels(tools, await _processes(browser, "renderer")))
    quarter, verdicts = len(samples) // 4, []
    for name in samples[0]:
        early = median(one[name] for one in samples[quarter : 2 * quarter])
        late = median(one[name] for one in samples[-quarter:])
        verdicts.append(late <= _MOST_GROWTH * early)
        report(measure=name, second_quarter=round(early, 2), last_quarter=round(late, 2))
    return all(verdicts)


async def _idle_percent(browser: Browser, page: Page) -> float:
    """Of all the browser's processes."""
    await page.locator("[data-scene=clock]").wait_for(timeout=60_000)
    percent = await percent_of_a_core(await _processes(browser), _IDLE_S)
    report(idle_percent_of_a_core=round(percent, 1))
    return percent


async def _measure(home: Home, turns: int) -> bool:
    question = from_pcm(await speak(home, "What is seven times eight?"))
    flags = as_microphone(home.runtime / "question.wav", question, MIC_RATE)
    async with async_playwright() as playwright, await launch(playwright, flags) as browser:
        page = await browser.new_page(viewport={"width": 1180, "height": 820})
        with closing(SignInCodes(home)) as codes:
            await page.goto(f"{gateway_url(home)}/signin/{codes.new('device')}")
        is_level = await _is_level(browser, page, turns)
        return await _idle_percent(browser, page) < _MOST_IDLE_PERCENT and is_level


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=200)
    turns = parser.parse_args().turns
    if turns < 4 * _SAMPLE_EVERY:
        parser.error(f"--turns must be at least {4 * _SAMPLE_EVERY}, as quarters are compared")
    with running() as home:
        passed = asyncio.run(_measure(home, turns))
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
