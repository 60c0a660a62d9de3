"""Parses days, such as "tomorrow", "in two weeks", "Friday", "March 3rd" or "Easter"."""

import calendar
import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from services.brain.knowledge.holidays import HOLIDAY, find_holiday
from services.brain.language.normalise import normalise
from services.brain.language.numerals import NTH
from services.brain.skill import Cannot

WEEKDAYS = [name.lower() for name in calendar.day_name]
MONTHS = [name.lower() for name in calendar.month_name[1:]]

_NEAR = {
    **{"day before yesterday": -2, "yesterday": -1, "today": 0, "now": 0, "tomorrow": 1},
    **{"day after tomorrow": 2, "next day": 1, "after today": 1},
}
_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_OF_MONTH = r"\d\d?(?:st|nd|rd|th)?|second"
_YEAR = r"(?:(?:in|of) )?(?:(?:the year )?(?:\d{4}|[12]\d \d\d)|(?:this|next|last) year)"
_WHICH = r"(?:(?:this coming|this|next|last) )?"
_SPAN = r"(?:\d{1,9}|a) (?:day|week|fortnight|month|year)s?"
_NAMED = (
    rf"(?:the )?(?:{'|'.join(day for day in _NEAR if day != 'now')})"
    rf"|{_WHICH}(?:(?:the )?(?:{HOLIDAY})|(?:{_MONTH}) (?:the )?(?:{_OF_MONTH})"
    rf"|(?:the )?(?:{_OF_MONTH}) (?:of )?(?:{_MONTH}))(?: {_YEAR})?"
    rf"|{_WHICH}(?:{'|'.join(WEEKDAYS)})|\d{{4}} - \d\d? - \d\d?|\d\d?/\d\d?(?:/\d{{4}})?"
    r"|the \d\d?(?:st|nd|rd|th)"
)
DAY = re.compile(
    rf"\b(?:(?:in )?{_SPAN} (?:ago|(?:from|after|before) (?:now|{_NAMED}))"
    rf"|(?:in|after) {_SPAN}(?: time)?|{_NAMED})\b"
)
_OFFSET = re.compile(r"(?:in |after )?(\d+|a) (day|week|fortnight|month|year)s? ?(\w*) ?(.*)")
_STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_LEAP_CYCLE = 8  # the longest wait for a 29th of February


def find_day(phrase: str, today: date, country: str) -> date:
    """Returns the date. With no year it is the next such day, or after "last" the latest."""
    plain = normalise(phrase).removeprefix("on ")
    if not DAY.fullmatch(plain):
        raise Cannot("I don't know which day you mean.")
    try:
        return _resolve(plain, today, country)
    except (ValueError, OverflowError, StopIteration):
        raise Cannot("There's no such date.") from None


def _resolve(phrase: str, today: date, country: str) -> date:
    phrase = phrase.removeprefix("the ")
    if phrase in _NEAR:
        return today + timedelta(_NEAR[phrase])
    if offset := _OFFSET.fullmatch(phrase):
        count, unit, way, start = offset.groups()
        steps = (1 if count == "a" else int(count)) * (-1 if way in ("ago", "before") else 1)
        return _resolve(start or "today", today, country) + _STEPS[unit] * steps
    way = -1 if phrase.startswith("last ") else 1
    start = today + timedelta(way if phrase.startswith(("last ", "next ")) else 0)
    phrase = re.sub(rf"^{_WHICH}(?:the )?", "", phrase)
    if phrase in WEEKDAYS:
        return start + timedelta(way * (way * (WEEKDAYS.index(phrase) - start.weekday()) % 7))
    if re.fullmatch(r"\d{4} - \d+ - \d+", phrase):
        return date(*map(int, phrase.split(" - ")))
    if nth := re.fullmatch(NTH, phrase):
        days = (start + timedelta(way * ahead) for ahead in range(63))
        return next(day for day in days if day.day == int(nth[1]))
    phrase, year = _split_year(phrase, today)
    years = [year] if year is not None else range(start.year, start.year + way * _LEAP_CYCLE, way)
    found = (_in_year(phrase, one, country) for one in years)
    return next(day for day in found if day and (year or way * (day - start).days >= 0))


def _split_year(phrase: str, today: date) -> tuple[str, int | None]:
    if near := re.fullmatch(r"(.+?) (?:in |of )?(last|this|next) year", phrase):
        return near[1], today.year + ("last", "this", "next").index(near[2]) - 1
    dated = re.fullmatch(r"(.+?)[ /](?:in |of )?(?:the year )?(\d{4}|[12]\d \d\d)", phrase)
    return (dated[1], int(dated[2].replace(" ", ""))) if dated else (phrase, None)


def _in_year(phrase: str, year: int, country: str) -> date | None:
    if holiday := find_holiday(phrase):
        return holiday.day_in(year, country)
    numbers = [int(digits) for digits in re.findall(r"\d+", phrase)] or [2]
    if named := re.search(rf"\b(?:{_MONTH})\b", phrase):
        month, day = [name[:3] for name in MONTHS].index(named[0][:3]) + 1, numbers[0]
    else:
        month, day = numbers if country in ("US", "") else reversed(numbers)
        month, day = (day, month) if month > 12 else (month, day)
    return date(year, month, day) if day <= calendar.monthrange(year, month)[1] else None
