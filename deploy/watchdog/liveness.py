"""Checks whether a process is alive, from its heartbeats and CPU use. It does no I/O."""

from dataclasses import dataclass

from common.messages.worker import Heartbeat

_LOADING_FROZEN_S = 30.0  # longer than the pause in a crash loop
_LOADING_S = 600.0
_WORK_CPU_S = 0.05  # far more than heartbeats take, and far less than a starved process gets


@dataclass(frozen=True)
class WatchdogTimeouts:
    """How long the watchdog waits before it acts."""

    stopped_s: float = 2.0  # for a process that a signal has stopped
    frozen_s: float = 2.0  # for one with neither progress nor work
    silent_s: float = 5.0  # for one that is at work, but sends no heartbeat
    # llama.cpp answers only between batches, and a long prompt on a slow CPU is one batch.
    llm_silent_s: float = 120.0
    stable_s: float = 10.0  # a service that has served this long is out of its crash loop
    quiet_s: float = 10.0  # idle time before a leaking service is restarted


class LivenessCheck:
    """Tells a hung process from a slow one."""

    def __init__(self, now: float, timeouts: WatchdogTimeouts) -> None:
        self.heartbeat: Heartbeat | None = None
        self.serving_since: float | None = None
        self._timeouts = timeouts
        self._heartbeat_at = self._worked_at = self._ran_at = now
        self._cpu_s = 0.0

    def on_heartbeat(self, heartbeat: Heartbeat, now: float) -> None:
        self.heartbeat, self._heartbeat_at = heartbeat, now
        if self.serving_since is None:
            self.serving_since = now

    def on_sample(self, now: float, cpu_s: float, *, stopped: bool, waiting: bool) -> None:
        """Takes a CPU sample. `waiting` means blocked on a disk or GPU, which counts as work."""
        if not stopped:
            self._ran_at = now
        if cpu_s - self._cpu_s >= _WORK_CPU_S or (waiting and not stopped):
            self._cpu_s, self._worked_at = cpu_s, now

    def fault(self, now: float) -> str | None:
        """Returns what is wrong, worded to follow the service's name ("froze"), or None."""
        silent_s, inactive_s = now - self._heartbeat_at, now - self._worked_at
        if now - self._ran_at >= self._timeouts.stopped_s:
            return "froze"
        if self.heartbeat is None:
            hung = inactive_s >= _LOADING_FROZEN_S or silent_s >= _LOADING_S
            return "hung while it was loading" if hung else None
        stalled_s = self.heartbeat.stalled_s
        if min(inactive_s, max(silent_s, stalled_s)) >= self._timeouts.frozen_s:
            return "froze"
        if silent_s >= self._timeouts.silent_s or stalled_s >= self.heartbeat.patience_s:
            return f"made no progress for {max(silent_s, stalled_s):.0f} s"
        return None
