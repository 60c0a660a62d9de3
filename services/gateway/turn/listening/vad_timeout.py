"""How long a window waits for its score before the turn goes on without the VAD."""

import math

_PATIENCE_S = 0.3


class VadTimeout:
    def __init__(self) -> None:
        self._scored_at = -math.inf
        self._is_away = False

    def note_heard(self) -> None:
        """Even of scores that came too late to be used."""
        self._is_away = False

    def note_score(self, now: float) -> None:
        self._scored_at = now

    def gives_up_on(self, sent_at: float, now: float) -> bool:
        # A VAD that is working through a burst of audio is behind, not away.
        # One that is away is not waited for again until it is heard from.
        cutoff = now if self._is_away else now - _PATIENCE_S
        is_overdue = max(sent_at, self._scored_at) <= cutoff
        self._is_away |= is_overdue
        return is_overdue
