"""Kills a frozen watchdog. Two services run this, so any two processes may freeze at once."""

import asyncio
import logging
import time
from contextlib import suppress

import psutil

from common.bus.requester import Requester
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home

log = logging.getLogger(__name__)

_EVERY_S = 1.0
_ANSWER_S = 0.4
# Misses are counted, not timed, so that a delay in this process is not blamed on the watchdog.
_FATAL_MISSES = 4
_FROZE = "watchdog froze, and was restarted."


async def guard_watchdog(home: Home) -> None:
    suspect, misses = None, 0
    async with Requester(home, "watchdog") as watchdog:
        while True:
            asked_at = time.monotonic()
            beat = await watchdog.heartbeat(_ANSWER_S)
            silent = None if beat else ProcessRecord.read(home, "watchdog").process()
            suspect, misses = silent, misses + 1 if silent == suspect else 1
            if suspect and misses >= _FATAL_MISSES:
                with suppress(psutil.NoSuchProcess):
                    suspect.kill()
                log.warning(_FROZE, extra={"pid": suspect.pid})
                ProcessRecord.fail(home, "watchdog", suspect.pid, _FROZE)
            await asyncio.sleep(asked_at + (_ANSWER_S if suspect else _EVERY_S) - time.monotonic())
