"""Removes emotion tags, such as [happy], which move the face and are never spoken."""

import re
from typing import get_args

from common.cards import Emotion

EMOTIONS: dict[str, Emotion] = {name: name for name in get_args(Emotion)}

_LABEL = r"(?:(?:emotion|mood|feeling|tag) ?[:=] ?)?"
_KNOWN = rf"{_LABEL}({'|'.join(EMOTIONS)})"
# At the start, a model also makes up tags of its own, and uses other brackets.
_OPENING = re.compile(
    rf"\s*[*_]*(?:\[ ?{_LABEL}([a-z]+(?: [a-z]+)?) ?\]|\({_KNOWN}\)|<{_KNOWN}>)", re.IGNORECASE
)
_LATER = re.compile(rf"\[/? ?{_KNOWN} ?\]|</?{_KNOWN}>", re.IGNORECASE)
_UNFINISHED = r"/?[a-z :=]{0,30}\Z"
_MAY_OPEN = re.compile(rf"\s*[*_]{{0,3}}(?:\Z|[\[(<]{_UNFINISHED})", re.IGNORECASE)
_MAY_FOLLOW = re.compile(rf"[\[<]{_UNFINISHED}", re.IGNORECASE)


class EmotionFilter:
    """Strips emotion tags from a stream. Only a tag that opens the reply sets `emotion`."""

    def __init__(self) -> None:
        self.emotion: Emotion | None = None
        self._held = ""
        self._has_begun = False
        self._leftovers = ""  # what may trail an opening tag

    def feed(self, text: str) -> str:
        text, self._held = self._held + text, ""
        while not self._has_begun:
            text = text.lstrip(self._leftovers)
            if tag := _OPENING.match(text):
                self.emotion = self.emotion or EMOTIONS.get(tag[tag.lastindex or 0].lower())
                text, self._leftovers = text[tag.end() :], "*_:,.-–— \n"
            elif _MAY_OPEN.match(text):
                self._held = text
                return ""
            else:
                self._has_begun = True
        text = _LATER.sub("", text)
        self._held = start[0] if (start := _MAY_FOLLOW.search(text)) else ""
        return text.removesuffix(self._held)

    def flush(self) -> str:
        return self._held
