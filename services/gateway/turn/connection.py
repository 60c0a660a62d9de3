"""Telling a dead link from a client that has merely stopped sending audio or playing it."""

import math

# The socket's own pings have closed a dead link by now, so the client has just stopped pinging.
_LONGEST_QUIET_S = 25.0


class ConnectionMonitor:
    def __init__(self) -> None:
        self.attached = False
        self._pings = False
        self._heard_at = 0.0

    def attach(self, now: float) -> None:
        self.attached, self._pings, self._heard_at = True, False, now

    def hear(self, now: float, *, ping: bool) -> None:
        self._pings, self._heard_at = self._pings or ping, now

    def quiet_s(self, now: float) -> float:
        """How long it may have been dead. From a client that never pings, silence tells nothing."""
        if not self.attached:
            return math.inf
        quiet_s = now - self._heard_at
        return quiet_s if self._pings and quiet_s < _LONGEST_QUIET_S else 0.0
