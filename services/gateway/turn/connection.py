"""Telling a dead connection from a client that has only stopped recording or playing."""

import math

# The socket's own pings have closed a dead connection by now, so the client just stopped pinging.
_LONGEST_QUIET_S = 25.0


class ConnectionMonitor:
    """Tracks whether a client is attached, and when its last frame came."""

    def __init__(self) -> None:
        self.is_attached = False
        self._client_pings = False
        self._frame_at = 0.0

    def attach(self, now: float) -> None:
        self.is_attached, self._client_pings, self._frame_at = True, False, now

    def note_frame(self, now: float, *, is_ping: bool) -> None:
        self._client_pings, self._frame_at = self._client_pings or is_ping, now

    def quiet_s(self, now: float) -> float:
        """How long the connection may have been dead. It is 0 for a client that never pings."""
        if not self.is_attached:
            return math.inf
        quiet_s = now - self._frame_at
        return quiet_s if self._client_pings and quiet_s < _LONGEST_QUIET_S else 0.0
