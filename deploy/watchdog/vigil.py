"""The verdict on one process, from its heartbeats and its use of the CPU. It does no I/O."""

from common.messages.worker import Heartbeat
from deploy.watchdog.timeouts import Timeouts

_LOADING_FROZEN_S = 30.0  # longer than the pause in a crash loop
_LOADING_S = 600.0
_WORK_CPU_S = 0.05  # far more than heartbeats take, and far less than a starved process gets


class Vigil:
    def __init__(self, now: float, timeouts: Timeouts) -> None:
        self.beat: Heartbeat | None = None
        self.serving_since: float | None = None
        self._timeouts = timeouts
        self._heard_at = self._worked_at = self._ran_at = now
        self._cpu_s = 0.0

    def on_heartbeat(self, beat: Heartbeat, now: float) -> None:
        self.beat, self._heard_at = beat, now
        if self.serving_since is None:
            self.serving_since = now

    def on_sample(self, now: float, cpu_s: float, *, stopped: bool, waiting: bool) -> None:
        """`waiting` is for a disk or a GPU, which is work that takes no CPU."""
        if not stopped:
            self._ran_at = now
        if cpu_s - self._cpu_s >= _WORK_CPU_S or (waiting and not stopped):
            self._cpu_s, self._worked_at = cpu_s, now

    def fault(self, now: float) -> str | None:
        """What is wrong, in words that follow the service's name."""
        silent_s, inert_s = now - self._heard_at, now - self._worked_at
        if now - self._ran_at >= self._timeouts.stopped_s:
            return "froze"
        if self.beat is None:
            hung = inert_s >= _LOADING_FROZEN_S or silent_s >= _LOADING_S
            return "hung while it was loading" if hung else None
        stalled_s = self.beat.stalled_s
        if min(inert_s, max(silent_s, stalled_s)) >= self._timeouts.frozen_s:
            return "froze"
        if silent_s >= self._timeouts.silent_s or stalled_s >= self.beat.patience_s:
            return f"made no progress for {max(silent_s, stalled_s):.0f} s"
        return None
