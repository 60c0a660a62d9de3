"""Splits "set a timer for five minutes and add milk to the list" into two requests."""

import re

from services.brain.language.normalise import normalise

MAX_REQUESTS = 5

_JOINT = re.compile(
    r"(?i)(?:[,.]? (?:and|then)(?: then| also| please)?|\.|,(?= an? )) "
    r"(?=(?:set|start|add|put|cancel|stop|pause|resume|remove|delete|take|tick|read)\b"
    r"|(?:an?|another) (?:(?!and )\S+ ){0,4}(?:timer|alarm)\b)"
)
_SUBJECT = re.compile(r"(?i)\b(?:timers?|alarms?|list)\b")


def split_requests(question: str) -> list[str]:
    """Returns the parts, or nothing unless each one names a timer, an alarm or a list."""
    parts = _JOINT.split(question)
    if not (1 < len(parts) <= MAX_REQUESTS and all(map(_SUBJECT.search, parts))):
        return []
    return list({normalise(part): part for part in parts}.values())  # one said twice is meant once
