"""The error that is shown to a person."""

import difflib
import textwrap
from collections.abc import Iterable


class UserError(Exception):
    """A fault that the owner can put right. Its message names the cause and the fix."""


def did_you_mean(typed: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    by_lower = {choice.lower(): choice for choice in choices}
    near = difflib.get_close_matches(typed.lower(), by_lower, n=1, cutoff=cutoff)
    return f" (did you mean {by_lower[near[0]]}?)" if near else ""


def one_line(error: BaseException | str, limit: int = 300) -> str:
    """What a library raised, fit to be quoted inside a message."""
    return textwrap.shorten(str(error), limit, placeholder="…").rstrip(".") or type(error).__name__
