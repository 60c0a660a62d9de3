"""The error that is shown to a person, and helpers for wording it."""

import difflib
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

_LONGEST_QUOTE = 300


class UserError(Exception):
    """A fault that the owner can put right. Its message names the cause and the fix."""


def did_you_mean(typed: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    by_lower = {choice.lower(): choice for choice in choices}
    near = difflib.get_close_matches(typed.lower(), by_lower, n=1, cutoff=cutoff)
    return f" (did you mean {by_lower[near[0]]}?)" if near else ""


def one_line(error: BaseException | str) -> str:
    """Shortens a library's error so that it can be quoted inside a message."""
    line = textwrap.shorten(str(error), _LONGEST_QUOTE, placeholder="…")
    return line.rstrip(".") or type(error).__name__


def first_error(error: "ValidationError") -> tuple[str, str]:
    """Returns the first error's field and reason, but not its input, which may be secret."""
    mistake = error.errors()[0]
    return ".".join(map(str, mistake["loc"])), mistake["msg"].removeprefix("Value error, ")
