"""What a conversation remembers."""

from collections.abc import Sequence

from common.messages import Exchange
from services.gateway.turn.playback import Playback, Said

MAX_TURNS = 24
FORGET_AFTER_S = 30 * 60


class History:
    def __init__(self, earlier: Sequence[Exchange] = ()) -> None:
        self.wipes = 0
        # A playback is read only when it is needed, as reports on it outlast its turn.
        self._turns = [(one.question, _heard_whole(one.answer)) for one in earlier]

    def remember(self, question: str, playback: Playback) -> None:
        heard = [turn for turn in self._turns if turn[1].heard_text]
        self._turns = [*heard[-MAX_TURNS:], (question, playback)]

    def drop(self, playback: Playback) -> None:
        self._turns = [turn for turn in self._turns if turn[1] is not playback]

    def forget(self) -> None:
        self.wipes += 1
        self._turns.clear()

    def exchanges(self, *, less: Playback | None = None) -> list[Exchange]:
        """The turns whose answers were heard, as far as they were."""
        turns = ((asked, reply) for asked, reply in self._turns if reply is not less)
        every = (Exchange(question=asked, answer=reply.heard_text) for asked, reply in turns)
        return [exchange for exchange in every if exchange.answer][-MAX_TURNS:]


def _heard_whole(answer: str) -> Playback:
    return Playback(paced=False, pieces=[Said(answer, samples=1)], sent=1)
