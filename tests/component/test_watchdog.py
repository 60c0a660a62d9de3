"""The watchdog among real processes, and what `status` and `/healthz` show of it."""

import asyncio
import time

import httpx

from harness.stack import all_ready
from tests.support.scripted.watchdog import TIMEOUTS
from tests.support.waiting import until


def health(stack):
    response = httpx.get(f"{stack.url}/healthz", trust_env=False)
    away = [name for name, serving in response.json()["serving"].items() if not serving]
    return response.status_code, away


async def test_healthz_says_whether_a_question_could_be_answered(house):
    await until(lambda: health(house) == (200, []))
    house.ctl("stop", "vad")
    assert health(house) == (200, ["vad"])
    house.ctl("stop", "tts_piper")
    assert health(house) == (503, ["vad", "tts_piper"])
    assert house.services()["vad"]["state"] == "stopped"  # the watchdog has left it so
    house.ctl("start", "vad", "tts_piper")
    await until(lambda: health(house) == (200, []))


async def test_a_frozen_watchdog_gateway_and_supervisord_all_come_back(house):
    frozen = [house.process(name) for name in ("watchdog", "gateway")]
    for process in frozen:
        process.suspend()
    await until(lambda: not any(process.is_running() for process in frozen))
    await all_ready(house.home)
    assert all("froze" in house.record(name).error for name in ("watchdog", "gateway"))
    house.process("watchdog").kill()
    await until(lambda: "SIGKILL" in house.record("watchdog").error)
    await all_ready(house.home)
    (supervisord := house.process("supervisord")).suspend()
    try:
        await until(lambda: supervisord.status() != "stopped", within_s=10)
    finally:
        supervisord.resume()  # or a failure here would hang every test after it


async def test_a_crash_loop_is_slowed_explained_and_outlived(house):
    program = house.home.config_file.parent / "brain-python"
    whole, starts = program.read_text(), house.home.data / "starts"
    starts.write_text("")
    program.write_text(f"#!/bin/sh\necho >> '{starts}'\nexit 3\n")
    house.process("brain").kill()
    times = []
    for count in range(1, 6):
        await until(lambda count=count: len(starts.read_text()) >= count)
        times.append(time.monotonic())
    program.write_text(whole)
    assert times[4] - times[2] > 2.5  # pauses of 1 and 2 s follow the first three
    assert "exit status 3" in house.services()["brain"]["error"]
    house.ctl("restart", "brain")
    await all_ready(house.home)


async def test_a_worker_that_has_grown_is_recycled_but_only_while_all_is_idle(house):
    with house.setting("watchdog", "watchdog.max_growth_mb = 80"):
        await all_ready(house.home)
        await asyncio.sleep(1)  # for it to take each service's size
        brain = house.process("brain")
        async with house.client() as client:
            assert (await client.ask("Hoard")).outcome == "answered"
            busy_until = time.monotonic() + 2 * TIMEOUTS.quiet_s
            while time.monotonic() < busy_until:
                await client.ask("What time is it?")
                await asyncio.sleep(0.2)
            assert house.process("brain") == brain
        await until(lambda: "had grown by" in (house.record("brain").error or ""), within_s=45)
        await until(lambda: not brain.is_running())
