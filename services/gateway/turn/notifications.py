"""When a conversation may say something unasked, and what it has said."""

from collections.abc import Sequence

from common.protocol import FIRST_SERVER_TURN
from services.gateway.turn.turn import Turn

QUIET_S = 1.0  # after a turn or a connection, in which the person may be about to ask

_LONGEST_LULL_S = 120.0
_KEPT = 200  # keys; the brain knows of each long before it is pushed out


class NotificationScheduler:
    def __init__(self, next_turn: int = FIRST_SERVER_TURN, told: Sequence[str] = ()) -> None:
        self.next_turn = next_turn
        self.told = list(told)
        self._busy_at = 0.0
        self._was_busy = False
        self._latest, self._tries = "", 0

    def wait_for_a_lull(self, now: float) -> None:
        self._busy_at = now

    def follow(self, turn: Turn | None, now: float) -> None:
        """One is told once any of it has been heard. If none was, it is begun again later."""
        is_busy = turn is not None and turn.state != "idle"
        if is_busy or self._was_busy:
            self._busy_at = now
        self._was_busy = is_busy
        if (
            turn
            and turn.is_telling
            and not is_busy
            and turn.was_heard
            and turn.key not in self.told
        ):
            self.told = [*self.told[-_KEPT:], turn.key]

    def may_begin(self, key: str, now: float) -> bool:
        # A page whose sound is blocked would otherwise keep a voice at work for ever.
        tries = self._tries if key == self._latest else 0
        lull_s = min(QUIET_S * max(tries, 1) ** 2, _LONGEST_LULL_S)
        return key not in self.told and now - self._busy_at >= lull_s

    def begin(self, key: str) -> int:
        """Returns its turn's number."""
        self._latest, self._tries = key, self._tries + 1 if key == self._latest else 1
        return self.take_number()

    def take_number(self) -> int:
        self.next_turn += 1
        return self.next_turn - 1
