"""Splitting a reply's text into pieces to speak."""

import re

from common.lang.en.rewrite import to_spoken
from common.speech.pieces import PieceSplitter, ends_sentence

_WORD = re.compile(r"\w+")
_TRAILING_MARKS = re.compile(r"[^\w\s]*\s*")


class ReplyText:
    """Splits text as it is written, and drops what a restarted brain writes a second time."""

    def __init__(self, pieces: list[str], *, whole_sentences: bool = False) -> None:
        self.pieces = pieces
        self._whole_sentences = whole_sentences
        self.restart()

    def restart(self) -> None:
        """Keeps the pieces so far. The text that follows may go on from them, or repeat them."""
        self._splitter = PieceSplitter(first_at_clause=not self._whole_sentences)
        self._may_repeat = list(self.pieces)

    def write(self, text: str, *, ends_piece: bool = False) -> list[str]:
        """Returns the new pieces."""
        if self._whole_sentences and not ends_sentence(text.rstrip()):
            ends_piece = False
        return self._keep(
            self._splitter.feed(text) + (self._splitter.flush() if ends_piece else [])
        )

    def end(self) -> list[str]:
        return self._keep(self._splitter.flush())

    def _keep(self, pieces: list[str]) -> list[str]:
        fresh = list(filter(to_spoken, map(self._without_repeats, pieces)))
        self.pieces += fresh
        return fresh

    def _without_repeats(self, piece: str) -> str:
        for earlier in list(self._may_repeat):
            words, old = list(_WORD.finditer(piece)), _WORD.findall(earlier.lower())
            if [word[0].lower() for word in words[: len(old)]] != old:
                continue
            # An earlier clause may now start a longer piece. An earlier sentence must match whole.
            if len(words) == len(old) or not ends_sentence(earlier):
                self._may_repeat.remove(earlier)
                piece = _TRAILING_MARKS.sub("", piece[words[len(old) - 1].end() :], count=1)
        return piece
