"""Checking a screen with axe-core. Its picture is left in `build/screens`."""

from pathlib import Path

from axe_playwright_python.base import AXE_SCRIPT

ROOT = Path(__file__).parents[2]
SIZES = {"phone": (390, 844), "tablet": (1180, 820), "desktop": (1920, 1080)}

FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .flatMap(({ id, nodes }) => nodes.map((one) => [id, one.target, one.failureSummary]))"""
OFF_SCREEN = """() => [...document.querySelectorAll("header > *, #board > *, button, section")]
  .filter((one) => one.checkVisibility() && one.getBoundingClientRect().right > innerWidth + 1)
  .map((one) => one.outerHTML.slice(0, 60))"""


async def check(page, name, looks=tuple(SIZES)):
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(AXE_SCRIPT)
    for size in looks:
        width, height = SIZES[size]
        await page.set_viewport_size({"width": width, "height": height})
        await page.emulate_media(color_scheme="dark" if size == "tablet" else "light")
        await page.screenshot(path=ROOT / f"build/screens/{name}-{size}.png")
        assert await page.evaluate(FINDINGS) == [], (name, size)
        assert await page.evaluate(OFF_SCREEN) == [], (name, size)
