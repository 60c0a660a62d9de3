"""Removes tool calls that the model writes as text, so that they are never spoken."""

import json
import re
from collections.abc import Iterator

from services.brain.guards.reasoning import start_of_any
from services.brain.skill import ToolCall

# Each opener, and what closes it. A brace is closed by its partner, and "\0" never comes.
_CLOSERS = {
    **{f"<{tag}": f"</{tag}>" for tag in ("tool_call", "tool_response", "function", "invoke")},
    **{"```": "```", "{": "}", "[tool_calls]": "\0", "<|": "\0"},
}
_OPENER = re.compile("|".join(map(re.escape, _CLOSERS)), re.IGNORECASE)
_JSON_MARKS = re.compile(r'"(?:[^"\\]|\\.)*(?:"|\\?$)|[{}]', re.DOTALL)
_NAMED = re.compile(r"(?:<function=|\[TOOL_CALLS\])([\w.]+)(?:>|\[ARGS\])?\s*$", re.IGNORECASE)


class ToolTextFilter:
    """Withholds JSON, code fences and tool tags from a stream, and parses the calls in them."""

    def __init__(self) -> None:
        self._withheld = ""
        self._pending = ""
        self._opener = ""  # that `_pending` starts with

    def feed(self, text: str) -> str:
        self._pending += text
        speakable = ""
        while True:
            if not self._opener:
                found = _OPENER.search(self._pending)
                held = len(start_of_any(list(_CLOSERS), self._pending))
                plain = found.start() if found else len(self._pending) - held
                speakable, self._pending = speakable + self._pending[:plain], self._pending[plain:]
                if not found:
                    return speakable
                self._opener = found[0].lower()
            if not (end := self._end_of_block()):
                return speakable
            self._withheld += self._pending[:end]
            speakable, self._pending, self._opener = f"{speakable} ", self._pending[end:], ""

    def calls(self) -> list[ToolCall]:
        """Returns the complete calls in the withheld text."""
        return list(_calls_in(self._withheld + self._pending))

    def _end_of_block(self) -> int:
        if self._opener == "{":
            depth = 0
            for mark in _JSON_MARKS.finditer(self._pending):
                depth += {"{": 1, "}": -1}.get(mark[0], 0)
                if not depth:
                    return mark.end()
            return 0
        closer = _CLOSERS[self._opener]
        at = self._pending.lower().find(closer, len(self._opener))
        return at + len(closer) if at >= 0 else 0


def _calls_in(text: str) -> Iterator[ToolCall]:
    at = 0
    while (start := text.find("{", at)) >= 0:
        try:
            value, at = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError):
            return  # what lies inside a broken call is not a call
        if named := _NAMED.search(text[:start]):
            value = {"name": named[1], "arguments": value}
        yield from _calls_of(value)


def _calls_of(value: object) -> Iterator[ToolCall]:
    if isinstance(value, list):
        for item in value:
            yield from _calls_of(item)
    elif isinstance(value, dict) and isinstance(value.get("name"), str):
        arguments = value.get("arguments", value.get("parameters", {}))
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield ToolCall(value["name"], text)
    elif isinstance(value, dict):
        for wrapper in ("function", "tool_call", "tool_calls"):
            yield from _calls_of(value.get(wrapper))
