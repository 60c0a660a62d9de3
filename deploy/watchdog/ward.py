"""One service in the watchdog's care, from each of its processes to the next."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import psutil

from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.supervisord import NotRunning, Supervisord
from deploy.supervisord_config import streak_file
from deploy.watchdog import pulse
from deploy.watchdog.deaths import explain_restart, record_death
from deploy.watchdog.timeouts import Timeouts
from deploy.watchdog.vigil import Vigil

TICK_S = 0.25
# Each call wakes supervisord, which would otherwise take a second or two to respawn.
_HURRIED_CALLS, _HURRIED_S = 25, 0.02
_UNHURRIED_S = 0.5


class Ward:
    def __init__(
        self, home: Home, name: str, on_gpu: bool, clock: Callable[[], float], timeouts: Timeouts
    ) -> None:
        self.name = name
        self._home = home
        self._on_gpu = on_gpu
        self._clock = clock
        silent_s = timeouts.llm_silent_s if name == "llm" else timeouts.silent_s
        self._timeouts = replace(timeouts, silent_s=silent_s)
        self._supervisord = Supervisord(home)
        self._process: psutil.Process | None = None
        self._vigil = Vigil(clock(), self._timeouts)
        self._first_bytes = 0
        self._proven = False
        self._gone = asyncio.Event()

    @property
    def idle_s(self) -> float | None:
        """None unless it is serving."""
        return self._vigil.beat.idle_s if self._process and self._vigil.beat else None

    @property
    def growth_bytes(self) -> int:
        return self._resident_bytes() - self._first_bytes if self._first_bytes else 0

    async def follow(self) -> None:
        """Takes up each process that supervisord starts for the service."""
        pid = 0
        while True:
            pid = await self._next_pid(pid)
            with suppress(psutil.NoSuchProcess):
                ProcessRecord.begin(self._home, self.name, pid)
            with suppress(NotRunning):
                await asyncio.to_thread(explain_restart, self._home, self.name)
            with suppress(psutil.NoSuchProcess):
                self._vigil = Vigil(self._clock(), self._timeouts)
                self._process, self._first_bytes, self._proven = psutil.Process(pid), 0, False
                self._gone.clear()
                await self._gone.wait()

    async def listen(self) -> None:
        async for beat in pulse.heartbeats(self._home, self.name):
            if self._process and beat.pid in (self._process.pid, pulse.ANY_PID):
                if self._vigil.beat and beat.loads != self._vigil.beat.loads:
                    self._first_bytes = 0
                self._vigil.on_heartbeat(beat, self._clock())
                self._first_bytes = self._first_bytes or self._resident_bytes()

    def check(self) -> None:
        if self._process is None:
            return
        now, since = self._clock(), self._vigil.serving_since
        try:
            self._sample(self._process, now)
        except psutil.NoSuchProcess:
            self._let_go()
            return
        if fault := self._vigil.fault(now):
            self.kill(fault)
        elif since is not None and now - since >= self._timeouts.proven_s:
            self.prove()

    def prove(self) -> None:
        """A service that is serving has done so well enough to be out of any crash loop."""
        if self.idle_s is not None and not self._proven:
            self._proven = True
            streak_file(self._home, self.name).unlink(missing_ok=True)

    def kill(self, fault: str) -> None:
        if self._process:
            with suppress(psutil.NoSuchProcess):
                self._process.kill()
            what = f"{fault}, and the watchdog restarted it."
            record_death(self._home, self.name, self._process.pid, what)
            self._let_go()

    def _sample(self, process: psutil.Process, now: float) -> None:
        with process.oneshot():
            status, cpu = process.status(), process.cpu_times()
        if status == psutil.STATUS_ZOMBIE:
            raise psutil.NoSuchProcess(process.pid)
        self._vigil.on_sample(
            now,
            cpu.user + cpu.system,
            stopped=status == psutil.STATUS_STOPPED,
            waiting=status == psutil.STATUS_DISK_SLEEP or (self._on_gpu and bool(self._vigil.beat)),
        )

    def _let_go(self) -> None:
        self._process = None
        self._gone.set()

    def _resident_bytes(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return self._process.memory_info().rss if self._process else 0
        return 0

    async def _next_pid(self, last: int) -> int:
        calls = 0
        while True:
            with suppress(NotRunning):
                program = await asyncio.to_thread(self._supervisord.program, self.name)
                if program["pid"] not in (0, last):
                    return int(program["pid"])
                if program["statename"] == "FATAL":  # it could not be spawned, as with no memory
                    await asyncio.to_thread(self._supervisord.start, self.name)
            calls += 1
            await asyncio.sleep(_HURRIED_S if calls < _HURRIED_CALLS else _UNHURRIED_S)
