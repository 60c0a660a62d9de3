"""How long a silence ends the turn, given the words before it."""

import re

USUAL_WAIT_MS = 450
MORE_MAY_FOLLOW_MS = 900
UNFINISHED_MS = 1500

_UNFINISHED = re.compile(
    r"(?:,|\.\.\.|…|-)$"
    r"|\b(?:u+[hm]+|e+r+m*|and|but|or|because|if|the|an|my|your|(?-i:a))\W*$"
    # A question may end on one of these, as in "What are clouds made of?"
    r"|\b(?:to|of|for|with|about|from|than|is|are)\.?$"
    r"|^\W*(?:why|how|what|where|when|who)(?:'s| (?:do|does|did|is|are|can|many|much))\W*$",
    re.IGNORECASE,
)
_MORE_MAY_FOLLOW = re.compile(r"\b(?:hours?|minutes?)\.?$|^\W*add\b", re.IGNORECASE)


def wait_ms(words: str, usual_ms: int) -> int:
    if _UNFINISHED.search(words):
        return UNFINISHED_MS
    return MORE_MAY_FOLLOW_MS if _MORE_MAY_FOLLOW.search(words) else usual_ms
