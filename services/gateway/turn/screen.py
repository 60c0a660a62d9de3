"""A turn's emotion and cards. Like its sound, they wait until the question is known to be over."""

from common.cards import Emotion
from common.messages.brain import Answer
from common.protocol import Show
from services.gateway.turn.jobs import Orders


class Screen:
    def __init__(self, turn: int, orders: Orders) -> None:
        self.wanted = self._sent = self._blank = Show(turn=turn)
        self._orders = orders

    def feel(self, emotion: Emotion | None) -> None:
        if emotion and not self.wanted.emotion:
            self.wanted = self.wanted.model_copy(update={"emotion": emotion})

    def take(self, answer: Answer) -> None:
        self.wanted = self.wanted.model_copy(update={"cards": answer.cards})
        self.feel(None if answer.ok else "puzzled")

    def clear(self) -> None:
        self.wanted = self._blank

    def send(self, *, again: bool = False) -> None:
        if self.wanted != (self._blank if again else self._sent):
            self._sent = self.wanted
            self._orders.give(self.wanted)
