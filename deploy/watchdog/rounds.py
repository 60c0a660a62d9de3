"""The watchdog's rounds of every service."""

import asyncio
import os
import time
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from typing import Any

from common.bus.events import subscribe
from common.config.settings import Config
from common.messages.gateway import TurnAnswered
from common.storage.home import Home
from deploy.supervisord import Supervisord
from deploy.supervisord_config import streak_file
from deploy.watchdog.timeouts import Timeouts
from deploy.watchdog.ward import TICK_S, Ward

_UPKEEP_S = 1.0
_REFRESH_S = 6 * 60 * 60


class Rounds:
    def __init__(
        self, home: Home, config: Config, programs: Iterable[str], timeouts: Timeouts
    ) -> None:
        self._home = home
        self._timeouts = timeouts
        self._max_growth_mb = config.watchdog.max_growth_mb
        self._watched_s = self._recycled_at = 0.0
        self._wards = [
            Ward(home, name, getattr(config, name).on_gpu, lambda: self._watched_s, timeouts)
            for name in programs
            if name != "watchdog"
        ]

    def work(self) -> list[Coroutine[Any, Any, None]]:
        each = [loop for ward in self._wards for loop in (ward.follow(), ward.listen())]
        return [
            self._check(),
            self._keep_up(),
            self._note_answers(),
            self._prove_self(),
            self._keep_files(),
            *each,
        ]

    async def _check(self) -> None:
        while True:
            began = time.monotonic()
            await asyncio.sleep(TICK_S)
            # If the watchdog itself was held up, the heartbeats that it missed are no one's fault.
            self._watched_s += min(time.monotonic() - began, 2 * TICK_S)
            for ward in self._wards:
                ward.check()

    async def _keep_up(self) -> None:
        while True:
            await asyncio.sleep(_UPKEEP_S)
            self._recycle_one()
            Supervisord(self._home).thaw()

    def _recycle_one(self) -> None:
        quiet_s = self._timeouts.quiet_s
        serving = [ward for ward in self._wards if ward.idle_s is not None]
        if any((ward.idle_s or 0) < quiet_s for ward in serving):
            return
        if self._watched_s < self._recycled_at + quiet_s:  # the last may not be back yet
            return
        for ward in serving:
            if (grown_mb := ward.growth_bytes // 1_000_000) >= self._max_growth_mb:
                ward.kill(f"had grown by {grown_mb} MB")
                self._recycled_at = self._watched_s
                return

    async def _note_answers(self) -> None:
        async for _ in subscribe(self._home.event_address("gateway"), TurnAnswered):
            for ward in self._wards:
                ward.prove()
            streak_file(self._home, "watchdog").unlink(missing_ok=True)

    async def _keep_files(self) -> None:
        """Systems clear /tmp of what has gone unchanged for days. The times written must stay."""
        while True:
            await asyncio.sleep(_REFRESH_S)
            for file in self._home.runtime.iterdir():
                with suppress(OSError):
                    os.utime(file, ns=(time.time_ns(), file.stat().st_mtime_ns))

    async def _prove_self(self) -> None:
        await asyncio.sleep(self._timeouts.proven_s)
        streak_file(self._home, "watchdog").unlink(missing_ok=True)
