"""What a conversation remembers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from common.household.history_limits import MAX_TURNS
from common.messages.brain import Exchange
from services.gateway.turn.speaking.playback import Playback, SentPiece

# To drop the oldest turn every time would change the prompt's start, and defeat its cache.
_DROPPED_AT_ONCE = 8


class _Turn(NamedTuple):
    question: str
    asked_at: str
    playback: Playback  # read only when it is needed, as reports on it outlast its turn


class History:
    def __init__(
        self, earlier: Sequence[Exchange] = (), dialogue: Mapping[str, Any] | None = None
    ) -> None:
        self.wipes = 0
        self.dialogue = dict(dialogue or {})  # the brain's notes, for follow-ups
        self._turns = [
            _Turn(one.question, one.asked_at, _heard_whole(one.answer)) for one in earlier
        ]

    def remember(self, question: str, asked_at: str, playback: Playback) -> None:
        self._turns = [*_within_limit(self._turns), _Turn(question, asked_at, playback)]

    def drop(self, playback: Playback) -> None:
        self._turns = [turn for turn in self._turns if turn.playback is not playback]

    def forget(self) -> None:
        self.wipes += 1
        self.dialogue = {}
        self._turns.clear()

    def exchanges(self, *, less: Playback | None = None) -> list[Exchange]:
        """The turns whose answers were heard, as far as they were."""
        turns = _within_limit([turn for turn in self._turns if turn.playback is not less])
        return [
            Exchange(question=question, answer=playback.heard_text, asked_at=asked_at)
            for question, asked_at, playback in turns
        ]


def _within_limit(turns: list[_Turn]) -> list[_Turn]:
    heard = [turn for turn in turns if turn.playback.heard_text]
    return heard[_DROPPED_AT_ONCE:] if len(heard) > MAX_TURNS else heard


def _heard_whole(answer: str) -> Playback:
    return Playback(paced=False, pieces=[SentPiece(answer, samples=1)], sent=1)
