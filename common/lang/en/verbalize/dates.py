"""Rules for clock times and dates."""

import calendar
import re

from common.lang.en.verbalize.numbers import cardinal, ordinal, year
from common.lang.en.verbalize.rule import any_of, rule

_NAMES = list(calendar.month_name)
_MONTHS = {"sept": "September"} | {
    written.lower(): name for name in _NAMES[1:] for written in (name, name[:3])
}
# In lower case, "may" and "march" are more likely verbs.
_MONTH = rf"(?!may\b|march\b|mar\b)(?P<month>(?i:{any_of(_MONTHS)}))\b"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?i:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12]\d{3})\b"
# The last stop is taken only if the sentence goes on.
_HALF = r"(?P<half>[AaPp])(?:[Mm]\b|\.[Mm]\b(?:\.(?= ?[a-z,\d–-]))?)"
_HOUR = r"(?<![\d:.])(?P<hour>2[0-4]|[01]?\d)"
_ERA = r"(?:B\.?C\.?E|B\.?C|A\.?D|C\.?E)\b"


def _time(found: re.Match[str]) -> str:
    hour, minutes, half = int(found["hour"]), found["minutes"], found["half"]
    words = [cardinal(hour)]
    if minutes and minutes != "00":
        words.append(cardinal(minutes).replace("zero", "oh"))
    elif not half:
        words.append("o'clock" if 0 < hour <= 12 else "hundred")
    if half:
        words.append(f"{half.upper()}-M")  # espeak-ng would read a bare AM as the verb
    return " ".join(words)


def _duration(found: re.Match[str]) -> str:
    hours, minutes, seconds = (
        f"{cardinal(int(count))} {unit}{'' if int(count) == 1 else 's'}"
        for count, unit in zip(found.groups(), ("hour", "minute", "second"), strict=True)
    )
    return f"{hours} {minutes} and {seconds}"


def _date(month: str, day: str, written_year: str | None, *, day_first: bool) -> str:
    said = f"the {ordinal(day)} of {month}" if day_first else f"{month} {ordinal(day)}"
    return f"{said}, {year(written_year)}" if written_year else said


def _named_date(found: re.Match[str]) -> str:
    day_first = found.start("day") < found.start("month")
    said = _date(_MONTHS[found["month"].lower()], found["day"], found["year"], day_first=day_first)
    return said.capitalize()[0] + said[1:] if found[0].startswith("The") else said


def _numeric_date(found: re.Match[str]) -> str:
    """The month comes first, unless it cannot."""
    month, day = sorted((found["a"], found["b"]), key=lambda part: int(part) > 12)
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return found[0]
    return _date(_NAMES[int(month)], day, found["year"], day_first=month != found["a"])


RULES = (
    rule(r"(?<![\d:])(\d{1,2}):([0-5]\d):([0-5]\d)\b", _duration),
    rule(r"(?:(?<=\d[AaPp][Mm])|(?<=\d [AaPp][Mm])|(?<=:\d\d)) ?[-–] ?(?=\d)", " to "),
    rule(r"(?<=\d)[-–](?=\d\d?(?::\d\d)? ?[AaPp]\.?[Mm]\b)", " to "),
    rule(rf"{_HOUR}(?:[:.](?P<minutes>[0-5]\d))? ?{_HALF}", _time),
    rule(rf"{_HOUR}:(?P<minutes>[0-5]\d)(?![\d:])(?P<half>)(?: o['’]clock)?", _time),
    rule(r"\b(?P<year>[12]\d{3})([-/])(?P<a>\d\d?)\2(?P<b>\d\d?)\b", _numeric_date),
    rule(r"\b(?P<a>\d\d?)([-/.])(?P<b>\d\d?)\2(?P<year>[12]\d{3})\b", _numeric_date),
    rule(r"\b(?P<a>\d\d?)/(?P<b>\d\d?)/(?P<year>\d\d)\b", _numeric_date),
    rule(rf"\b{_MONTH}\.?[ -]{_DAY}\b(?![:.,]\d)(?:,?[ -]{_YEAR})?", _named_date),
    rule(rf"\b(?:[Tt]he )?(?<![.,]){_DAY} (?:of )?{_MONTH}(?:\.?,? {_YEAR})?", _named_date),
    rule(rf"(?<![\d,])([1-9]\d{{2,3}})(?= ?{_ERA})", lambda found: f"{year(found[1])} "),
    rule(r"\bA\.?D\b\.?(?= \d)|(?<=[a-z\d] ) ?A\.?D\b", "A-D"),
)
