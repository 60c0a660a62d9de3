"""Decides when to speak part of a sentence, so that a slow model leaves no silence."""

import time
from collections.abc import Callable

from common.speech.pieces import PieceSplitter, ends_sentence

# How long Kokoro's pieces last, with the pause that follows each.
_CHARACTERS_A_SECOND, _CLAUSE_S, _SENTENCE_S = 19, 0.3, 0.5
_EARLY_S = 0.45  # the next token, or the voice, may be later than the last was
_S_A_CHARACTER = 0.005  # a voice plans all of a piece before its first sound

# The first piece must play for as long as the second takes to write.
_FIRST_WORDS, _FIRST_WORDS_ANYWHERE = 3, 5
_LATER_WORDS = 3


class Pacer:
    """Releases a reply's first few words at once, and later phrases if the audio would run out."""

    def __init__(self, speed: float = 1, clock: Callable[[], float] = time.monotonic) -> None:
        self._speed = speed
        self._clock = clock
        self._silent_at: float | None = None  # when the audio released so far will have played

    def note_said(self, piece: str) -> None:
        seconds = len(piece) / _CHARACTERS_A_SECOND / self._speed
        seconds += _SENTENCE_S if ends_sentence(piece) else _CLAUSE_S
        self._silent_at = max(self._silent_at or 0, self._clock()) + seconds

    def phrase_due(self, splitter: PieceSplitter, may_stand: Callable[[str], bool] = bool) -> str:
        least, anywhere = _LATER_WORDS, _LATER_WORDS
        if self._silent_at is None:
            least, anywhere = _FIRST_WORDS, _FIRST_WORDS_ANYWHERE
        elif self._clock() < self._silent_at - _EARLY_S - _S_A_CHARACTER * splitter.pending:
            return ""
        return splitter.take_phrase(least, anywhere_from=anywhere, may_stand=may_stand)
