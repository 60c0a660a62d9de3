"""Separates a reminder's time from its text, which is kept as it was said."""

import re

from services.brain.language.grammar import ASKING, is_made_of, words
from services.brain.language.normalise import normal_words, normalise
from services.brain.language.times import LONGEST, When, read_when

MAX_WORDS = 60

_TRIGGER = re.compile(
    r"(?i)\b(?:remind (?:me|us)|(?:be|get) reminded|(?:don'?t|do not) let (?:me|us) forget"
    r"|^remember(?= to )|(?:set|make|create|add|schedule|give|put|need|want|like|^)"
    r"(?: up| me| in)?(?: an?| another| the)? ?(?:new |(?P<often>daily|weekly|monthly) )?reminder"
    r"(?: for me)?(?: set)?)\b[,:]?"
)
_LEAD_IN = ASKING | words("have must set should")
_CONNECTOR = re.compile(r"(?i)(?:to|that|about|of|for|not to|when)\b")
_CLAUSE = re.compile(r"(?i)^(?:i|we|it)\b|^(?:\S+ ){1,3}(?:is|are)\b")
_THING = re.compile(r"(?i)(?:the|my|our|an?|\w+'s)\b")
_QUESTION = re.compile(
    r"(?i)(?:(?:again|of|about) )?(?:what|how|why|where|who|which|when)\b|(?:of )?(?:the|my)\b"
)
_NO_SUBJECT = re.compile(r"(?i)(?:(?:of|about|to do|for) )?(?:something|later|a later time)?")
_LEFT_OVER = re.compile(r"(?i)(?:and|or|plus|no)\b(?:(?! (?:to|that|about)\b).)*")
_DANGLING = words("about after before by for from in is of since till to until was")
_OPENS = re.compile(r"(?i)at|on|in|every|each|tomorrow|tonight|today|this|next")


def read_reminder_request(said: str) -> tuple[str, str] | None:
    """Returns the text, such as "to call Sam", and the normalised time. Either may be empty."""
    if not (trigger := _TRIGGER.search(said)):
        return None
    before, after = said[: trigger.start()].split(), said[trigger.end() :].split()
    early, lead_in = _take_leading(before)
    if not is_made_of(normal_words(" ".join(lead_in)), _LEAD_IN):
        return None
    leading, rest = _take_leading(after)
    if leading and (more := _LEFT_OVER.match(" ".join(rest))):
        leading, rest = "", rest[len(more[0].split()) :]  # so it asks, and sets no part of it
    question = None if early or leading else _QUESTION.match(" ".join(rest))
    text, when = split_reminder(rest, " ".join(filter(None, (trigger["often"], early, leading))))
    is_a_thing = question and _THING.match(question[0]) and "forget" in trigger[0].lower()
    if question and not (is_a_thing or (when and question[0].lower().startswith("of "))):
        return None  # "Remind me how to boil an egg" asks for no reminder
    return text, when.lower()


def split_reminder(rest: list[str], when: str) -> tuple[str, str]:
    known = read_when(when)
    if len(rest) <= MAX_WORDS and not (known and known.has_time):
        for _ in range(2):  # as in "call Sam at five about the party tomorrow"
            when, rest = _take_later(when, rest)
    return with_connector(" ".join(rest)), when


def with_connector(text: str) -> str:
    """Starts the text with "to", "that" or "about", so that it can follow "a reminder"."""
    text = " ".join(text.split()).strip(" ,.")
    if _NO_SUBJECT.fullmatch(text):
        return ""
    if connector := _CONNECTOR.match(text):
        return f"{connector[0].lower()}{text[connector.end() :]}"
    return f"{'that' if _CLAUSE.search(text) else 'about' if _THING.match(text) else 'to'} {text}"


def _when(split: list[str]) -> When | None:
    is_possessive = split[-1].lower().endswith("'s")
    return None if is_possessive else read_when(normalise(" ".join(split)))


def _take_leading(split: list[str]) -> tuple[str, list[str]]:
    for end in range(min(LONGEST, len(split)), 0, -1):
        if _when(split[:end]):
            return normalise(" ".join(split[:end])), split[end:]
    return "", split


def _take_later(when: str, split: list[str]) -> tuple[str, list[str]]:
    """Moves a time at the end of the text, or before "about", into `when` if the two agree."""
    ends = [at for at, word in enumerate(split) if at > 1 and _CONNECTOR.fullmatch(word)]
    for end in (len(split), *ends[:3]):
        for start in range(max(end - LONGEST, 1), end):
            first, found = split[start].lower(), _when(split[start:end])
            if not found or first in ("and", "the", "of") or split[start - 1].lower() in _DANGLING:
                continue
            is_vague = found.is_bare or not (found.has_time or found.day or found.repeat)
            if (is_vague or end < len(split) or first in _DANGLING) and not _OPENS.fullmatch(first):
                continue
            if read_when(joined := f"{when} {normalise(' '.join(split[start:end]))}".strip()):
                return joined, split[:start] + split[end:]
    return when, split
