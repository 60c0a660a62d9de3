"""The error that is shown to a person."""

import textwrap


class UserError(Exception):
    """A fault that the owner can put right. Its message names the cause and the fix."""


def one_line(error: BaseException | str, limit: int = 300) -> str:
    """What a library raised, fit to be quoted inside a message."""
    return textwrap.shorten(str(error), limit, placeholder="…").rstrip(".") or type(error).__name__
