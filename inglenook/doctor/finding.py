"""Defines the result of a `doctor` check."""

from typing import Literal, NamedTuple

State = Literal["ok", "warning", "failed", "skipped"]


class Finding(NamedTuple):
    """The result of one check."""

    check: str
    state: State
    detail: str  # if something is wrong, with its fix
