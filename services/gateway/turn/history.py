"""What a conversation remembers."""

from common.messages import Exchange
from services.gateway.turn.playback import Playback

MAX_TURNS = 24
FORGET_AFTER_S = 30 * 60


class History:
    def __init__(self) -> None:
        # A playback is read only when it is needed, as reports on it outlast its turn.
        self._turns: list[tuple[str, Playback]] = []

    def remember(self, question: str, playback: Playback) -> None:
        heard = [turn for turn in self._turns if turn[1].heard_text]
        self._turns = [*heard[-MAX_TURNS:], (question, playback)]

    def forget(self) -> None:
        self._turns.clear()

    def exchanges(self) -> list[Exchange]:
        """The turns whose answers were heard, as far as they were."""
        every = (Exchange(question=asked, answer=reply.heard_text) for asked, reply in self._turns)
        return [exchange for exchange in every if exchange.answer][-MAX_TURNS:]
