"""Patterns that several skills share: "never mind", "pardon" and corrections."""

import re

CORRECTION_PREFIX = r"(?:(?:no|oh|oops|wait|sorry|actually|never ?mind) )*"
NEVER_MIND = rf"{CORRECTION_PREFIX}(?:never ?mind|forget (?:about )?it)"
PARDON = r"what|huh|pardon"

_CORRECTION = re.compile(
    rf"{CORRECTION_PREFIX}(?:(?:i meant? )?make (?:it|that)|(?:change|move) (?:it|that) to"
    r"|i meant?|i said|no|actually) (.+)"
)


def corrected_to(request: str) -> str:
    """Returns the "15" of "no, I meant 15", or an empty string."""
    return found[1] if (found := _CORRECTION.fullmatch(request)) else ""
