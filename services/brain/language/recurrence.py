"""Parses how often something repeats, such as "on weekdays" or "every other Friday"."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from num2words import num2words

from services.brain.language.days import WEEKDAYS
from services.brain.language.wording import listed, month_and_day

_DAY = rf"(?:{'|'.join(WEEKDAYS)})"
_SETS = {
    **dict.fromkeys(("weekday", "week day", "workday", "work day", "school day"), range(5)),
    "weekend": range(5, 7),
}
_ONE = rf"(?:{_DAY}|{'|'.join(_SETS)})"
_MORE = rf"(?: (?:and )?{_ONE}s?)"
_UNITS = {"minute": "MINUTELY", "hour": "HOURLY", "day": "DAILY", "week": "WEEKLY"}
_UNITS |= {"month": "MONTHLY", "year": "YEARLY"}
_ADVERBS = {"nightly": "day"} | {rule.lower(): unit for unit, rule in _UNITS.items()}
_EVERY = r"(?:every|each) (?:(?P<every>other|\d{1,3}) )?(?:single )?"
REPEAT = re.compile(
    rf"\b(?:(?:(?:every|each) ?day|daily) (?:except|but) (?:for )?(?:on )?(?P<but>{_ONE}s?{_MORE}*)"
    rf"|(?:(?:every|from) )?(?P<first>{_DAY}) (?:to|through|thru|till) (?P<last>{_DAY})"
    rf"|{_EVERY}(?:(?P<named>{_ONE}s?{_MORE}*)|(?P<unit>{'|'.join(_UNITS)})s?"
    r"|(?=morning|afternoon|evening|night))"
    rf"|(?P<plural>(?:{_DAY}s|(?:{'|'.join(_SETS)})s?){_MORE}*)"
    rf"|everyday|(?P<adverb>{'|'.join(_ADVERBS)}))\b"
)


@dataclass(frozen=True)
class Recurrence:
    """How often an item repeats."""

    unit: str = "day"
    every: int = 1
    days: tuple[int, ...] = ()  # of the week, from Monday

    def rule(self, first: date) -> str:
        parts = [f"FREQ={_UNITS[self.unit]}", f"INTERVAL={self.every}"]
        if self.days:
            parts.append(f"BYDAY={','.join(WEEKDAYS[day][:2].upper() for day in self.days)}")
        if self.unit == "year":
            parts.append(f"BYMONTH={first.month}")
        if self.unit in ("month", "year"):
            # In a month that is too short for it, its last day stands in.
            days = range(min(first.day, 28), first.day + 1)
            parts += [f"BYMONTHDAY={','.join(map(str, days))}", "BYSETPOS=-1"]
        return ";".join(parts)

    def words(self, first: date) -> str:
        if self.every == 1 and self.days in (tuple(range(5)), (5, 6)):
            return "on weekdays" if self.days[0] == 0 else "at weekends"
        every = {1: "every", 2: "every other"}.get(self.every)
        how_often = f"{every} {self.unit}" if every else f"every {self.every} {self.unit}s"
        if self.unit == "week":
            names = listed([calendar.day_name[day] for day in self.days or [first.weekday()]])
            return f"{every} {names}" if every else f"{how_often} on {names}"
        if self.unit == "month":
            return f"on the {num2words(first.day, to='ordinal_num')} of {how_often}"
        return f"on {month_and_day(first)} {how_often}" if self.unit == "year" else how_often


def read_repeat(found: re.Match[str]) -> Recurrence:
    every = 2 if found["every"] == "other" else int(found["every"] or 1)
    if found["first"]:
        first, last = WEEKDAYS.index(found["first"]), WEEKDAYS.index(found["last"])
        days = {(first + step) % 7 for step in range((last - first) % 7 + 1)}
    else:
        named = re.findall(_ONE, found["but"] or found["named"] or found["plural"] or "")
        days = {day for one in named for day in _SETS.get(one) or [WEEKDAYS.index(one)]}
        days = set(range(7)) - days if found["but"] else days
    if 0 < len(days) < 7:
        return Recurrence("week", every, tuple(sorted(days)))
    return Recurrence(found["unit"] or _ADVERBS.get(found["adverb"], "day"), every)
