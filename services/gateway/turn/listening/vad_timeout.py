"""Going on without the VAD while it is slow or down."""

import math

_TIMEOUT_S = 0.3


class VadTimeout:
    """Decides when a window of audio has waited too long for its score."""

    def __init__(self) -> None:
        self._scored_at = -math.inf
        self._is_down = False

    def note_reply(self) -> None:
        """The VAD has sent something, even if too late to be used."""
        self._is_down = False

    def note_score(self, now: float) -> None:
        self._scored_at = now

    def has_expired(self, sent_at: float, now: float) -> bool:
        # A VAD that is working through a burst of audio is slow, not down.
        # Once it is down, nothing waits for it until it is heard from again.
        cutoff = now if self._is_down else now - _TIMEOUT_S
        is_overdue = max(sent_at, self._scored_at) <= cutoff
        self._is_down |= is_overdue
        return is_overdue
