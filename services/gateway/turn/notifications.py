"""When a conversation may speak without being asked, as for a timer or an announcement."""

from collections.abc import Sequence

from services.gateway.turn.state import TurnState

QUIET_S = 1.0  # after a turn or a new connection, since the person may be about to ask something

_LONGEST_BACKOFF_S = 120.0
_KEPT_KEYS = 200  # the brain records each delivery long before its key drops out


class NotificationScheduler:
    """Holds notifications until the device is quiet, and remembers which have been heard."""

    def __init__(self, delivered: Sequence[str] = ()) -> None:
        self.delivered = list(delivered)
        self._busy_at = 0.0
        self._was_busy = False
        self._last_key, self._attempts = "", 0

    def postpone(self, now: float) -> None:
        self._busy_at = now

    def observe(self, turn: TurnState | None, now: float) -> None:
        """A notification is delivered if any of it was played. If none was, it is tried again."""
        is_busy = turn is not None and turn.is_active
        if is_busy or self._was_busy:
            self._busy_at = now
        self._was_busy = is_busy
        if not turn or is_busy or not turn.is_notification or turn.key in self.delivered:
            return
        if not turn.error and turn.playback.heard_text:
            self.delivered = [*self.delivered[-_KEPT_KEYS:], turn.key]

    def is_due(self, key: str, now: float) -> bool:
        # It backs off, or a page whose sound is blocked would keep a voice working for ever.
        attempts = self._attempts if key == self._last_key else 0
        wait_s = min(QUIET_S * max(attempts, 1) ** 2, _LONGEST_BACKOFF_S)
        return key not in self.delivered and now - self._busy_at >= wait_s

    def note_attempt(self, key: str) -> None:
        self._last_key, self._attempts = key, self._attempts + 1 if key == self._last_key else 1
