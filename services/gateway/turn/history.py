"""The earlier turns of a conversation, which the brain is given with each question."""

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
    playback: Playback  # kept live, since `played` reports may come after the turn has ended


class History:
    """Recent questions, each with as much of its answer as was really played."""

    def __init__(
        self, earlier: Sequence[Exchange] = (), dialogue: Mapping[str, Any] | None = None
    ) -> None:
        self.resets = 0
        self.dialogue = dict(dialogue or {})  # the brain's notes, for follow-ups
        self._turns = [
            _Turn(one.question, one.asked_at, _heard_whole(one.answer)) for one in earlier
        ]

    def add(self, question: str, asked_at: str, playback: Playback) -> None:
        self._turns = [*_within_limit(self._turns), _Turn(question, asked_at, playback)]

    def drop(self, playback: Playback) -> None:
        self._turns = [turn for turn in self._turns if turn.playback is not playback]

    def forget(self) -> None:
        self.resets += 1
        self.dialogue = {}
        self._turns.clear()

    def exchanges(self, *, without: Playback | None = None) -> list[Exchange]:
        turns = _within_limit([turn for turn in self._turns if turn.playback is not without])
        return [
            Exchange(question=question, answer=playback.heard_text, asked_at=asked_at)
            for question, asked_at, playback in turns
        ]


def _within_limit(turns: list[_Turn]) -> list[_Turn]:
    heard = [turn for turn in turns if turn.playback.heard_text]
    return heard[_DROPPED_AT_ONCE:] if len(heard) > MAX_TURNS else heard


def _heard_whole(answer: str) -> Playback:
    return Playback(paced=False, pieces=[SentPiece(answer, samples=1)], sent=1)
