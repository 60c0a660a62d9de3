"""Turns a spoken time into its first occurrence on the wall clock."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice

from dateutil.rrule import rrulestr

from services.brain.language.days import WEEKDAYS, find_day
from services.brain.language.times import When
from services.brain.skill import Cannot

MAX_YEARS_AHEAD = 10

PAST = "That time has already passed."
_TOO_FAR = f"That's too far ahead. I can go up to {MAX_YEARS_AHEAD} years."
_YEAR_S = 366 * 86_400
_DAWN = 5  # "at night" before this hour is after midnight


@dataclass(frozen=True)
class Occurrence:
    """The first time at which an item is due, and its rule if it repeats."""

    wall: datetime  # with no zone
    instant: float | None = None  # set for a relative time, or one that the clocks repeat
    rule: str = ""
    rule_words: str = ""


def first_occurrence(when: When, now: datetime, country: str, earliest_morning: int) -> Occurrence:
    """Returns the next match. With no AM or PM, `earliest_morning` to 11 is the morning."""
    if when.ahead is not None:
        return _after(when.ahead, now)
    repeat = when.repeat
    if repeat and (repeat.unit == "minute" or not repeat.every):
        raise Cannot("I can't repeat it more often than every hour.")
    day = find_day(when.day, now.date(), country) if when.day else now.date()
    if day.year - now.year > MAX_YEARS_AHEAD:
        raise Cannot(_TOO_FAR)
    rule, words = (repeat.rule(day), repeat.words(day)) if repeat else ("", "")
    for wall in _candidates(when, now, day, rule, earliest_morning):
        first, second = (wall.replace(tzinfo=now.tzinfo, fold=fold).timestamp() for fold in (0, 1))
        if max(first, second) > now.timestamp():
            return Occurrence(wall, None if first > now.timestamp() else second, rule, words)
    raise Cannot(PAST)


def _after(seconds: int, now: datetime) -> Occurrence:
    if seconds <= 0:
        raise Cannot("It needs to be at least a second from now.")
    if seconds > MAX_YEARS_AHEAD * _YEAR_S:
        raise Cannot(_TOO_FAR)
    instant = now.timestamp() + seconds
    then = datetime.fromtimestamp(int(instant), now.tzinfo)
    return Occurrence(then.replace(tzinfo=None, fold=0), instant)


def _candidates(
    when: When, now: datetime, day: date, rule: str, earliest_morning: int
) -> Iterator[datetime]:
    """Yields the times that could be meant, earliest first."""
    midnight = datetime.combine(day, time())
    if when.hour is None:  # every few hours, from now
        start = datetime.combine(day, time(now.hour, now.minute))
        yield from islice(rrulestr(rule, dtstart=start), 1, 3)
        return
    is_soon = not rule and when.day in ("", "today") and earliest_morning > 1
    offsets = _offsets(when, None if is_soon else earliest_morning)
    if rule:
        start = midnight + offsets[0] % timedelta(days=1)
        times = rrulestr(rule, dtstart=start)
        if when.repeat and when.repeat.days and when.repeat.every > 1:
            # Its weeks are counted from the first such day, and not from this week.
            weekly = rule.replace(f"INTERVAL={when.repeat.every}", "INTERVAL=1")
            times = rrulestr(weekly, dtstart=start)
        yield from islice(times, 30)
        return
    later = [0, 7] if when.day in WEEKDAYS else [0] if when.day else [-1, 0, 1]
    far_off = now.replace(tzinfo=None) + timedelta(hours=6)
    for wall in sorted(midnight + timedelta(days) + one for days in later for one in offsets):
        # Said in the evening, "at four" is not in the small hours.
        if not (offsets[1:] and 0 < wall.hour < earliest_morning and wall > far_off):
            yield wall


def _offsets(when: When, earliest_morning: int | None) -> list[timedelta]:
    """Returns the time since midnight, or two times if it could be AM or PM."""
    hour = when.hour or 0
    is_too_big = hour > 12 if when.half == "am" else hour * 60 + when.minute >= 24 * 60 + 60
    if is_too_big or abs(when.minute) > 59:
        raise Cannot("There's no such time.")
    half = when.half
    if when.part == "night" and half != "24" and hour % 12 < _DAWN and half != "pm":
        hours = [hour % 12 + 24]
    elif half == "24" or hour > 12:
        hours = [hour]
    elif half or when.part:
        hours = [hour % 12 + (0 if (half or when.part) in ("am", "morning") else 12)]
    elif earliest_morning is None:
        hours = [hour % 12, hour % 12 + 12]
    else:
        hours = [hour if earliest_morning <= hour <= 12 else hour + 12]
    return [timedelta(hours=one, minutes=when.minute) for one in hours]
