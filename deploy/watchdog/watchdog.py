"""The watchdog's background loops over all services."""

import asyncio
import os
import time
from collections.abc import Coroutine, Iterable, Iterator
from contextlib import suppress

from common.bus.events import subscribe
from common.config.settings import Config
from common.messages.gateway import TurnAnswered
from common.storage.home import Home
from deploy.supervisor.config import reset_crash_count
from deploy.supervisor.supervisord import Supervisord
from deploy.watchdog.liveness import WatchdogTimeouts
from deploy.watchdog.monitor import ServiceMonitor

_TICK_S = 0.25
_MAINTENANCE_S = 1.0
_TOUCH_S = 6 * 60 * 60


class Watchdog:
    """Runs a `ServiceMonitor` for each service, and restarts leaking ones when all are idle."""

    def __init__(
        self, home: Home, config: Config, programs: Iterable[str], timeouts: WatchdogTimeouts
    ) -> None:
        self._home = home
        self._timeouts = timeouts
        self._max_growth_mb = config.watchdog.max_growth_mb
        self._clock_s = self._recycled_at = 0.0
        self._monitors = [
            ServiceMonitor(
                home, name, getattr(config, name).on_gpu, lambda: self._clock_s, timeouts
            )
            for name in programs
            if name != "watchdog"
        ]

    def tasks(self) -> Iterator[Coroutine[None, None, None]]:
        yield self._check()
        yield self._maintain()
        yield self._mark_stable_on_answers()
        yield self._mark_self_stable()
        yield self._touch_runtime_files()
        for monitor in self._monitors:
            yield monitor.follow_restarts()
            yield monitor.receive_heartbeats()

    async def _check(self) -> None:
        while True:
            began = time.monotonic()
            await asyncio.sleep(_TICK_S)
            # The clock skips time in which the watchdog itself stalled and missed heartbeats.
            self._clock_s += min(time.monotonic() - began, 2 * _TICK_S)
            for monitor in self._monitors:
                monitor.check()

    async def _maintain(self) -> None:
        while True:
            await asyncio.sleep(_MAINTENANCE_S)
            self._recycle_one()
            Supervisord(self._home).resume()

    def _recycle_one(self) -> None:
        quiet_s = self._timeouts.quiet_s
        serving = [monitor for monitor in self._monitors if monitor.idle_s is not None]
        if any((monitor.idle_s or 0) < quiet_s for monitor in serving):
            return
        if self._clock_s < self._recycled_at + quiet_s:  # the last one may still be starting
            return
        for monitor in serving:
            if (grown_mb := monitor.growth_bytes // 1_000_000) >= self._max_growth_mb:
                monitor.kill(f"had grown by {grown_mb} MB")
                self._recycled_at = self._clock_s
                return

    async def _mark_stable_on_answers(self) -> None:
        async for _ in subscribe(self._home.event_address("gateway"), TurnAnswered):
            for monitor in self._monitors:
                monitor.mark_stable()
            reset_crash_count(self._home, "watchdog")

    async def _touch_runtime_files(self) -> None:
        """Keeps /tmp cleaners from deleting the files. Their modification times must not change."""
        while True:
            await asyncio.sleep(_TOUCH_S)
            for file in self._home.runtime.iterdir():
                with suppress(OSError):
                    os.utime(file, ns=(time.time_ns(), file.stat().st_mtime_ns))

    async def _mark_self_stable(self) -> None:
        await asyncio.sleep(self._timeouts.stable_s)
        reset_crash_count(self._home, "watchdog")
