"""Helpers for writing a rule, which is one regular-expression substitution."""

import re
from collections.abc import Callable, Iterable
from functools import partial

Rule = Callable[[str], str]


def rule(pattern: str, spoken: str | Callable[[re.Match[str]], str], flags: int = 0) -> Rule:
    return partial(re.compile(pattern, flags).sub, spoken)


def any_of(choices: Iterable[str]) -> str:
    """A pattern that tries the longest first, so that "km/h" is not taken for "km"."""
    return "|".join(map(re.escape, sorted(choices, key=len, reverse=True)))
