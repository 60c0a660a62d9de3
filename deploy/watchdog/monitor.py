"""Monitors one service across restarts: kills its process if it hangs, and records each exit."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import psutil

from common.bus.events import subscribe
from common.messages.worker import Heartbeat
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.supervisor.config import reset_crash_count
from deploy.supervisor.supervisord import NotRunning, Supervisord
from deploy.watchdog.liveness import LivenessCheck, WatchdogTimeouts

log = logging.getLogger(__name__)

# Each call wakes supervisord, which would otherwise take a second or two to respawn.
_FAST_POLLS, _FAST_POLL_S = 25, 0.02
_SLOW_POLL_S = 0.5
_LLM_POLL_S = 1.0
_ANY_PID = 0  # llama-server does not report its pid


@dataclass
class ServiceMonitor:
    """Feeds a `LivenessCheck` with the heartbeats and CPU use of a service's current process."""

    home: Home
    name: str
    on_gpu: bool
    clock: Callable[[], float]
    timeouts: WatchdogTimeouts

    def __post_init__(self) -> None:
        if self.name == "llm":
            self.timeouts = replace(self.timeouts, silent_s=self.timeouts.llm_silent_s)
        self._supervisord = Supervisord(self.home)
        self._process: psutil.Process | None = None
        self._liveness = LivenessCheck(self.clock(), self.timeouts)
        self._baseline_bytes = 0
        self._is_stable = False
        self._exited = asyncio.Event()

    @property
    def idle_s(self) -> float | None:
        """Seconds since its last job, or None if it is not serving."""
        heartbeat = self._liveness.heartbeat
        return heartbeat.idle_s if self._process and heartbeat else None

    @property
    def growth_bytes(self) -> int:
        return self._resident_bytes() - self._baseline_bytes if self._baseline_bytes else 0

    async def follow_restarts(self) -> None:
        """Switches to each new process that supervisord starts for the service."""
        pid = 0
        while True:
            pid = await self._next_pid(pid)
            with suppress(psutil.NoSuchProcess):
                ProcessRecord.begin(self.home, self.name, pid)
            with suppress(NotRunning):
                await asyncio.to_thread(record_previous_exit, self.home, self.name)
            with suppress(psutil.NoSuchProcess):
                self._liveness = LivenessCheck(self.clock(), self.timeouts)
                self._process, self._baseline_bytes, self._is_stable = psutil.Process(pid), 0, False
                self._exited.clear()
                await self._exited.wait()

    async def receive_heartbeats(self) -> None:
        async for heartbeat in heartbeats(self.home, self.name):
            if self._process and heartbeat.pid in (self._process.pid, _ANY_PID):
                if self._liveness.heartbeat and heartbeat.loads != self._liveness.heartbeat.loads:
                    self._baseline_bytes = 0
                self._liveness.on_heartbeat(heartbeat, self.clock())
                self._baseline_bytes = self._baseline_bytes or self._resident_bytes()

    def check(self) -> None:
        if self._process is None:
            return
        now, since = self.clock(), self._liveness.serving_since
        try:
            self._sample(self._process, now)
        except psutil.NoSuchProcess:
            self._forget_process()
            return
        if fault := self._liveness.fault(now):
            self.kill(fault)
        elif since is not None and now - since >= self.timeouts.stable_s:
            self.mark_stable()

    def mark_stable(self) -> None:
        """Resets the crash count, if the service is serving."""
        if self.idle_s is not None and not self._is_stable:
            self._is_stable = True
            reset_crash_count(self.home, self.name)

    def kill(self, fault: str) -> None:
        if self._process:
            with suppress(psutil.NoSuchProcess):
                self._process.kill()
            reason = f"{fault}, and the watchdog restarted it."
            record_exit(self.home, self.name, self._process.pid, reason)
            self._forget_process()

    def _sample(self, process: psutil.Process, now: float) -> None:
        with process.oneshot():
            status, cpu = process.status(), process.cpu_times()
        if status == psutil.STATUS_ZOMBIE:
            raise psutil.NoSuchProcess(process.pid)
        stopped = status == psutil.STATUS_STOPPED
        on_disk = status == psutil.STATUS_DISK_SLEEP
        waiting = on_disk or (self.on_gpu and bool(self._liveness.heartbeat))
        self._liveness.on_sample(now, cpu.user + cpu.system, stopped=stopped, waiting=waiting)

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


def record_exit(home: Home, service: str, pid: int, reason: str) -> None:
    if ProcessRecord.fail(home, service, pid, f"{service} {reason}"):
        log.warning(f"{service} {reason}", extra={"pid": pid})


def record_previous_exit(home: Home, service: str) -> None:
    """Records why the process before the current one exited, unless that is already on record."""
    record, last_exit = ProcessRecord.read(home, service), Supervisord(home).last_exit(service)
    pid = record.previous_pid
    if not pid or not last_exit or record.failed_pid == record.pid:  # a later failure is on record
        return
    if last_exit.was_requested:  # the owner may have fixed the cause
        reset_crash_count(home, service)
    elif "SIGKILL" in last_exit.cause:
        reason = "was killed (SIGKILL). If no one did that, memory may have run out."
        record_exit(home, service, pid, reason)
    else:
        reason = f"died ({last_exit.cause}). See `inglenook logs {service}`."
        record_exit(home, service, pid, reason)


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
