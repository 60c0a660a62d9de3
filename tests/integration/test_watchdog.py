"""The watchdog among real processes, and what `status` and `/healthz` show of it."""

import asyncio
import time

import httpx

from bench.trial import all_ready
from tests.support.waiting import until


def health(stack):
    response = httpx.get(f"{stack.url}/healthz", trust_env=False)
    away = [name for name, serving in response.json()["serving"].items() if not serving]
    return response.status_code, away


async def test_healthz_says_whether_a_question_could_be_answered(fragile):
    await until(lambda: health(fragile) == (200, []))
    fragile.run("ctl", "stop", "vad")
    assert health(fragile) == (200, ["vad"])
    fragile.run("ctl", "stop", "tts_piper")
    assert health(fragile) == (503, ["vad", "tts_piper"])
    assert fragile.services()["vad"]["state"] == "stopped"  # the watchdog has left it so
    fragile.run("ctl", "start", "vad", "tts_piper")
    await until(lambda: health(fragile) == (200, []))


async def test_a_frozen_watchdog_gateway_and_supervisord_all_come_back(fragile):
    frozen = [fragile.process(name) for name in ("watchdog", "gateway")]
    for process in frozen:
        process.suspend()
    await until(lambda: not any(process.is_running() for process in frozen))
    await all_ready(fragile.home)
    assert all("froze" in fragile.record(name).error for name in ("watchdog", "gateway"))
    fragile.process("watchdog").kill()
    await until(lambda: "SIGKILL" in fragile.record("watchdog").error)
    await all_ready(fragile.home)
    (supervisord := fragile.process("supervisord")).suspend()
    await until(lambda: supervisord.status() != "stopped", within_s=3)


async def test_a_crash_loop_is_slowed_explained_and_outlived(fragile):
    program = fragile.home.config_file.parent / "brain-python"
    whole, starts = program.read_text(), fragile.home.data / "starts"
    program.write_text(f"#!/bin/sh\necho >> '{starts}'\nexit 3\n")
    fragile.process("brain").kill()
    await asyncio.sleep(9)
    program.write_text(whole)
    assert 3 <= len(starts.read_text()) <= 6  # pauses of 1, 2 and 4 s follow the first three
    assert "exit status 3" in fragile.services()["brain"]["error"]
    fragile.run("ctl", "restart", "brain")  # which ends the pause
    await asyncio.wait_for(all_ready(fragile.home), 6)


async def test_a_worker_that_has_grown_is_recycled_but_only_while_all_is_idle(fragile):
    with fragile.setting("watchdog", "watchdog.max_growth_mb = 80"):
        await all_ready(fragile.home)
        await asyncio.sleep(1)  # for it to take each service's size
        brain = fragile.process("brain")
        async with fragile.client() as client:
            assert (await client.ask("Hoard")).outcome == "answered"
        last_needed = time.monotonic()
        await until(lambda: "had grown by" in (fragile.record("brain").error or ""), within_s=45)
        assert time.monotonic() - last_needed > 8
        await until(lambda: not brain.is_running())
