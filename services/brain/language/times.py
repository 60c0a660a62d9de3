"""Parses when something should happen, such as "at 6 45 on weekdays" or "in 20 minutes"."""

import re
from dataclasses import dataclass, replace

from services.brain.language.days import DAY
from services.brain.language.durations import extract_durations
from services.brain.language.grammar import is_made_of, take, words
from services.brain.language.recurrence import REPEAT, Recurrence, read_repeat

GLUE = words("about and around at by for from in of on sharp starting the")
LONGEST = 14  # words

_HOUR = r"\d\d?|noon|midday|midnight"
_CLOCK = re.compile(
    r"(?<![\w./:-])(?<!- )(?:"
    r"(?:a )?(?P<off>1/2|1/4|quarter|\d\d?)(?: minutes?)? (?P<way>past|after|to|till|before) "
    r"|(?P<half_past>1/2 ))?"
    rf"(?P<hour>{_HOUR})(?:[:. ]?(?P<minute>\d\d)(?::00)?)?"
    r"(?P<oclock> o'? ?clock)?(?: (?P<half>[ap] ?m|noon|midnight))?(?![\w./:]| -)"
)
_PART = re.compile(
    r"\b(?:(?P<today>this |to(?=night))|at (?=night))?(?P<part>morning|afternoon|evening|night)s?\b"
)
_AHEAD = re.compile(r"(?:(?:in|for|after) )?(?:about )?§0(?: (?:from now|time|later))?")
_OFFSETS = {"1/2": 30, "1/4": 15, "quarter": 15}


@dataclass(frozen=True)
class When:
    """A parsed time phrase, not yet resolved to a date."""

    hour: int | None = None  # as it was said
    minute: int = 0  # below 0 for "ten to"
    half: str = ""  # am or pm, or 24 for a time that needs neither
    part: str = ""  # of the day
    day: str = ""  # as `find_day` takes it
    repeat: Recurrence | None = None
    ahead: int | None = None  # seconds from now, in place of all the rest
    is_bare: bool = False  # a number alone, which may be no time at all

    @property
    def has_time(self) -> bool:
        is_hourly = self.repeat is not None and self.repeat.unit in ("minute", "hour")
        return self.hour is not None or self.ahead is not None or is_hourly


def read_when(phrase: str) -> When | None:
    """Parses a normalised phrase, or returns None unless every word is understood."""
    phrase = re.sub(r"(?<=\d) t (?=\d)", " ", phrase)  # as in an ISO date and time
    phrase = re.sub(r"\b(?:this|next) weekend\b", "saturday", phrase)
    phrase = re.sub(r"\bnext (week|month)\b", r"in a \1", phrase)
    phrase = re.sub(r"^in \d\d?$", r"\g<0> minutes", phrase)
    split = phrase.split()
    if not split or len(split) > LONGEST or split[-1] in GLUE - {"sharp"}:
        return None
    text, lengths = extract_durations(phrase)
    if _AHEAD.fullmatch(text) and text != "§0" and not DAY.fullmatch(phrase):
        return When(ahead=lengths[0])
    when = When()
    if repeat := REPEAT.search(phrase):
        when, phrase = When(repeat=read_repeat(repeat)), take(REPEAT, phrase)[1]
    # Each order is tried, since "7 march 3rd" and "march 3 10 pm" need different ones.
    for steps in ((_take_clock, _take_day), (_take_day, _take_clock)):
        found, rest = when, phrase
        for step in steps:
            found, rest = step(found, rest)
        found, rest = _take_part(found, rest)
        if is_made_of(rest, GLUE) and found != When():
            is_alone = not (found.day or found.part or found.repeat)
            return replace(found, is_bare=found.is_bare and is_alone)
    return None


def _take_clock(when: When, phrase: str) -> tuple[When, str]:
    if not (found := _CLOCK.search(phrase)):
        return when, phrase
    named = found["half"] if found["half"] in ("noon", "midnight") else found["hour"]
    if named.isalpha():
        hour, half = (24 if named == "midnight" else 12), "24"
    else:
        hour, half = int(found["hour"]), (found["half"] or "").replace(" ", "")
        half = half or ("24" if hour > 12 or found["hour"].startswith("0") else "")
    minute = 30 if found["half_past"] else int(found["minute"] or 0)
    if found["way"]:
        offset = _OFFSETS.get(found["off"]) or int(found["off"])
        minute += offset if found["way"] in ("past", "after") else -offset
    is_bare = found[0].replace(" ", "").isdecimal()
    clock = replace(when, hour=hour, minute=minute, half=half, is_bare=is_bare)
    return clock, take(_CLOCK, phrase)[1]


def _take_day(when: When, phrase: str) -> tuple[When, str]:
    day, rest = take(DAY, phrase)
    return replace(when, day=day), rest


def _take_part(when: When, phrase: str) -> tuple[When, str]:
    if not (found := _PART.search(phrase)):
        return when, phrase
    day = when.day or ("today" if found["today"] else "")
    return replace(when, part=found["part"], day=day), take(_PART, phrase)[1]


def find_whens(request: str) -> tuple[list[str], str]:
    """Returns the longest time phrases, and the request with `§` in place of each."""
    split, at = request.split(), 0
    phrases, rest = [], []
    while at < len(split):
        for end in range(min(at + LONGEST, len(split)), at, -1):
            when = read_when(phrase := " ".join(split[at:end]))
            is_marked = split[at] in ("at", "for", "by") or split[end : end + 1] == ["alarm"]
            if when and (is_marked or not when.is_bare):
                phrases.append(phrase)
                rest.append("§")
                at = end
                break
        else:
            rest.append(split[at])
            at += 1
    return phrases, " ".join(rest)
