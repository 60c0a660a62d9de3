"""Filters between the model's stream and the child's ears."""

import re

from common.speech.pieces import Cutter

_TAGS = [f"<{slash}{name}>" for name in ("think", "thinking", "reasoning") for slash in ("", "/")]
_TAG = re.compile("|".join(_TAGS), re.IGNORECASE)


class ReasoningFilter:
    """Drops what lies in think tags, however the stream splits them, and closed or not."""

    def __init__(self) -> None:
        self._held = ""
        self._reasoning = False

    def feed(self, text: str) -> str:
        text = self._held + text
        speakable, position = "", 0
        for tag in _TAG.finditer(text):
            closes = tag[0].startswith("</")
            # Some templates open the tag themselves, so text before a lone closer is reasoning too.
            if not self._reasoning and not closes:
                speakable += text[position : tag.start()]
            self._reasoning, position = not closes, tag.end()
        rest = text[position:]
        maybe_tag = rest[rest.rfind("<") :] if "<" in rest else ""
        self._held = maybe_tag if any(tag.startswith(maybe_tag.lower()) for tag in _TAGS) else ""
        return speakable if self._reasoning else speakable + rest.removesuffix(self._held)


class SentenceLimit:
    """Lets through the first `sentences` sentences, as they are written."""

    def __init__(self, sentences: int) -> None:
        self._left = sentences
        self._already_sent = 0  # of the last sentence
        self._cutter = Cutter(first_at_clause=False, max_piece=10_000)

    @property
    def reached(self) -> bool:
        return self._left <= 0

    def feed(self, text: str) -> str:
        if self._left > 1:
            return self._feed_early_sentences(text)
        # The last is held until it is whole, since its end is known only once the next has begun.
        finished = self._cutter.feed(text)
        if not finished or self.reached:
            return ""
        self._left = 0
        return finished[0][self._already_sent :]

    def flush(self) -> str:
        """What was held back."""
        return self._cutter.pending[self._already_sent :] if self._left == 1 else ""

    def _feed_early_sentences(self, text: str) -> str:
        for position, character in enumerate(text, start=1):
            self._left -= len(self._cutter.feed(character))
            if self._left <= 1:
                self._already_sent = len(self._cutter.pending)
                return text[:position] + self.feed(text[position:])
        return text
