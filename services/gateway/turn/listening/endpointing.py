"""Endpointing: how long a silence must be to end the question, given the words before it."""

import re

from common.lang.en.words import HESITATION

USUAL_WAIT_MS = 450
MORE_MAY_FOLLOW_MS = 900
UNFINISHED_MS = 1500

_SHORTEST_MS = 300
_COMPLETE_SHARE = 2 / 3  # of the usual wait
_REPLY_WORDS = 3  # this few can be a whole reply, as in "the red one"

_UNFINISHED = re.compile(
    r"(?:,|\.\.\.|…|-)$"
    rf"|\b(?:{HESITATION}|and|but|or|because|if|the|an|my|your|(?-i:a))\W*$"
    # A question may end on one of these, as in "What are clouds made of?"
    r"|\b(?:to|of|for|with|about|from|than|is|are)\.?$"
    r"|\b(?:plus|minus|divided by|multiplied by|\d times)\W*$"
    r"|^\W*(?:why|how|what|where|when|who)(?:'s| (?:do|does|did|is|are|can|many|much))\W*$",
    re.IGNORECASE,
)
_MORE_MAY_FOLLOW = re.compile(
    r"\b(?:hours?|minutes?)\.?$|^\W*add\b"
    # A greeting is seldom all that someone came to say.
    r"|^\W*(?:hi|hey|hello|good \w+),? \w+\W*$|\bhow (?:are )?you(?: doing)?\W*$",
    re.IGNORECASE,
)
_ASKS = (
    r"(?:wh(?:y|at|ere|en|o|ose|ich)|how|is|are|was|were|do|does|did|can|could|will|would|should)"
)
_ORDERS = (
    r"(?:please|tell|give|say|sing|read|explain|describe|name|list|spell|count|show|teach|help|make"
    r"|play|set|start|stop|turn|switch|cancel|pause|resume|roll|flip|toss|pick|remind|remember|wake"
    r"|remove|delete|clear|announce|call|find|search|look|translate|talk|speak|let's|i want you)"
)
_OPENS_A_CLAUSE = r"(?:^|[,.!?] )(?:(?:and|so|ok|okay|now|well|um|hey) )*"
_REQUEST = re.compile(rf"\?\W*$|{_OPENS_A_CLAUSE}(?:{_ASKS}|{_ORDERS})\b[^.!?]*\W*$", re.IGNORECASE)
# Not one that ends on a number, since a sum or an amount may go on.
_COMPLETE = re.compile(rf"{_ASKS}\S*(?: \S+)+ [a-z']+\?|(?:stop|cancel)[.!]", re.IGNORECASE)


def wait_ms(words: str, usual_ms: int, *, for_a_skill: bool = False) -> int:
    """The silence to wait for. Words that a skill has matched are a request in any form."""
    if _UNFINISHED.search(words):
        return UNFINISHED_MS
    if _MORE_MAY_FOLLOW.search(words):
        return MORE_MAY_FOLLOW_MS
    if _COMPLETE.fullmatch(words):
        return max(round(usual_ms * _COMPLETE_SHARE), _SHORTEST_MS)
    if for_a_skill or _REQUEST.search(words) or len(words.split()) <= _REPLY_WORDS:
        return usual_ms
    return UNFINISHED_MS  # it asks nothing yet, as in "We went to the zoo."
