"""Removes the model's reasoning from its stream, so that it is never spoken."""

import re
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from common.storage.files import write_atomically

_NAMES = ("think", "thinking", "reasoning")
_TAGS = [f"<{slash}{name}>" for name in _NAMES for slash in ("", "/")] + ["[think]", "[/think]"]
_TAG = re.compile("|".join(map(re.escape, _TAGS)), re.IGNORECASE)


class ReasoningFilter:
    """Drops the text inside think tags, even if the tags are split or never closed.

    Some templates open the tag themselves. With `may_be_open`, all is held until a tag is seen.
    """

    def __init__(self, *, may_be_open: bool = False) -> None:
        self.was_open = False  # a closing tag came first, so all before it was reasoning
        self.has_seen_text = False
        self._seen_a_tag = False
        self._may_be_open = may_be_open
        self._doubtful = ""
        self._held = ""
        self._reasoning = False

    def feed(self, text: str) -> str:
        text = self._held + text
        self.has_seen_text = self.has_seen_text or bool(text.strip())
        speakable, position = "", 0
        for tag in _TAG.finditer(text):
            closes = "/" in tag[0]
            if not self._reasoning and not closes:
                speakable += self._doubtful + text[position : tag.start()]
            self.was_open = self.was_open or (closes and not self._seen_a_tag)
            self._seen_a_tag, self._doubtful = True, ""
            self._reasoning, position = not closes, tag.end()
        rest = text[position:]
        self._held = start_of_any(_TAGS, rest)
        rest = rest.removesuffix(self._held)
        if self._may_be_open and not self._seen_a_tag:
            self._doubtful += rest
            return ""
        return speakable if self._reasoning else speakable + rest

    def flush(self) -> str:
        """Returns the text that was held back, if no closing tag ever came."""
        return self._doubtful


class _Observation(BaseModel):
    model: str | None = None
    is_plain: bool = False


class ReasoningRecord:
    """Remembers, in a file, whether the model starts its answers with untagged reasoning.

    Until a model has answered directly, each answer is held back to its end or to a closing tag.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._observed = _Observation()
        with suppress(OSError, ValueError):
            self._observed = _Observation.model_validate_json(file.read_bytes())

    def knows(self, model: str) -> bool:
        return self._observed.model == model

    def answers_directly(self, model: str) -> bool:
        return self.knows(model) and self._observed.is_plain

    def record(self, model: str, *, is_plain: bool) -> None:
        if (seen := _Observation(model=model, is_plain=is_plain)) != self._observed:
            self._observed = seen
            with suppress(OSError):
                write_atomically(self._file, seen.model_dump_json())


def start_of_any(markers: list[str], text: str) -> str:
    """Returns the end of `text` that could be the start of one of the lower-case `markers`."""
    ends = (text[-length:] for length in range(max(map(len, markers)), 0, -1))
    return next((end for end in ends if any(m.startswith(end.lower()) for m in markers)), "")
