"""Monitors one service across restarts, and kills its process when it hangs."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import closing, suppress
from dataclasses import replace

import psutil

from common.bus.events import subscribe
from common.messages.worker import Heartbeat
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.supervisor.config import reset_crash_count
from deploy.supervisor.supervisord import NotRunning, Supervisord
from deploy.watchdog.exits import record_exit, record_previous_exit
from deploy.watchdog.liveness import LivenessCheck, WatchdogTimeouts

TICK_S = 0.25
# Each call wakes supervisord, which would otherwise take a second or two to respawn.
_FAST_POLLS, _FAST_POLL_S = 25, 0.02
_SLOW_POLL_S = 0.5
_LLM_POLL_S = 1.0
_ANY_PID = 0  # llama-server does not report its pid


class ServiceMonitor:
    """Feeds a `LivenessCheck` with the heartbeats and CPU use of a service's current process."""

    def __init__(
        self,
        home: Home,
        name: str,
        on_gpu: bool,
        clock: Callable[[], float],
        timeouts: WatchdogTimeouts,
    ) -> None:
        self.name = name
        self._home = home
        self._on_gpu = on_gpu
        self._clock = clock
        silent_s = timeouts.llm_silent_s if name == "llm" else timeouts.silent_s
        self._timeouts = replace(timeouts, silent_s=silent_s)
        self._supervisord = Supervisord(home)
        self._process: psutil.Process | None = None
        self._liveness = LivenessCheck(clock(), self._timeouts)
        self._baseline_bytes = 0
        self._is_stable = False
        self._exited = asyncio.Event()

    @property
    def idle_s(self) -> float | None:
        """Seconds since its last job, or None if it is not serving."""
        return (
            self._liveness.heartbeat.idle_s if self._process and self._liveness.heartbeat else None
        )

    @property
    def growth_bytes(self) -> int:
        return self._resident_bytes() - self._baseline_bytes if self._baseline_bytes else 0

    async def follow_restarts(self) -> None:
        """Switches to each new process that supervisord starts for the service."""
        pid = 0
        while True:
            pid = await self._next_pid(pid)
            with suppress(psutil.NoSuchProcess):
                ProcessRecord.begin(self._home, self.name, pid)
            with suppress(NotRunning):
                await asyncio.to_thread(record_previous_exit, self._home, self.name)
            with suppress(psutil.NoSuchProcess):
                self._liveness = LivenessCheck(self._clock(), self._timeouts)
                self._process, self._baseline_bytes, self._is_stable = psutil.Process(pid), 0, False
                self._exited.clear()
                await self._exited.wait()

    async def receive_heartbeats(self) -> None:
        async for heartbeat in heartbeats(self._home, self.name):
            if self._process and heartbeat.pid in (self._process.pid, _ANY_PID):
                if self._liveness.heartbeat and heartbeat.loads != self._liveness.heartbeat.loads:
                    self._baseline_bytes = 0
                self._liveness.on_heartbeat(heartbeat, self._clock())
                self._baseline_bytes = self._baseline_bytes or self._resident_bytes()

    def check(self) -> None:
        if self._process is None:
            return
        now, since = self._clock(), self._liveness.serving_since
        try:
            self._sample(self._process, now)
        except psutil.NoSuchProcess:
            self._forget_process()
            return
        if fault := self._liveness.fault(now):
            self.kill(fault)
        elif since is not None and now - since >= self._timeouts.stable_s:
            self.mark_stable()

    def mark_stable(self) -> None:
        """Resets the crash count, if the service is serving."""
        if self.idle_s is not None and not self._is_stable:
            self._is_stable = True
            reset_crash_count(self._home, self.name)

    def kill(self, fault: str) -> None:
        if self._process:
            with suppress(psutil.NoSuchProcess):
                self._process.kill()
            reason = f"{fault}, and the watchdog restarted it."
            record_exit(self._home, self.name, self._process.pid, reason)
            self._forget_process()

    def _sample(self, process: psutil.Process, now: float) -> None:
        with process.oneshot():
            status, cpu = process.status(), process.cpu_times()
        if status == psutil.STATUS_ZOMBIE:
            raise psutil.NoSuchProcess(process.pid)
        self._liveness.on_sample(
            now,
            cpu.user + cpu.system,
            stopped=status == psutil.STATUS_STOPPED,
            waiting=status == psutil.STATUS_DISK_SLEEP
            or (self._on_gpu and bool(self._liveness.heartbeat)),
        )

    def _forget_process(self) -> None:
        self._process = None
        self._exited.set()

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
                if program["statename"] == "FATAL":  # spawning failed, e.g. out of memory
                    await asyncio.to_thread(self._supervisord.start, self.name)
            calls += 1
            await asyncio.sleep(_FAST_POLL_S if calls < _FAST_POLLS else _SLOW_POLL_S)


def heartbeats(home: Home, service: str) -> AsyncIterator[Heartbeat]:
    """Yields a service's heartbeats. llama-server sends none, so it is polled instead."""
    if service == "llm":
        return _poll_llama(home)
    return subscribe(home.event_address(service), Heartbeat)


async def _poll_llama(home: Home) -> AsyncIterator[Heartbeat]:
    while True:
        with suppress(OSError):
            if await _llama_responds(home):
                # Always idle: the brain's heartbeat shows when the LLM is in use.
                yield Heartbeat(service="llm", pid=_ANY_PID, jobs=0, stalled_s=0, idle_s=math.inf)
        await asyncio.sleep(_LLM_POLL_S)


async def _llama_responds(home: Home) -> bool:
    """Asks `/slots`, which goes through the token loop. `/health` answers even if that hangs."""
    # Only the status line is wanted, and httpx would add a quarter to this process's memory.
    reader, writer = await asyncio.open_unix_connection(home.llm_socket)
    with closing(writer):
        writer.write(b"GET /slots HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        response = await reader.read()
    return response.startswith(b"HTTP/") and not response.startswith(b"HTTP/1.1 503")  # loading
