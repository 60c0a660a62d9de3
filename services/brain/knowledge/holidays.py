"""Finds holidays by name, and works out their dates."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import MO, SU, TH, relativedelta, weekday

from services.brain.skill import Cannot

Rule = Callable[[int, str], date]  # from a year and the household's country


@dataclass(frozen=True)
class Holiday:
    """A holiday, with the ways it is said and the rule for its date."""

    name: str
    pattern: str  # a pattern, in normalised words
    day_in: Rule
    caveat: str = ""


def _fixed(month: int, day: int) -> Rule:
    return lambda year, _: date(year, month, day)


def _nth(month: int, which: weekday, day: int = 1) -> Rule:
    return lambda year, _: date(year, month, day) + relativedelta(weekday=which)


def _from_easter(days: int) -> Rule:
    return lambda year, _: easter(year) + timedelta(days)


def _by_country(usual: Rule, **others: Rule) -> Rule:
    return lambda year, country: others.get(country, usual)(year, country)


def _lunar(kept_in: str, listed_as: str) -> Rule:
    def first_day(year: int, _: str) -> date:
        import holidays  # 20 MB, for calendars that few ask about

        kinds = holidays.country_holidays(kept_in).supported_categories
        days = holidays.country_holidays(kept_in, years=year, categories=kinds, language="en_US")
        named = days.get_named(listed_as, lookup="startswith")
        # Hanukkah may run over from the year before.
        if not (starts := [day for day in named if day > date(year, 1, 7)]):
            raise Cannot("I don't have that year's date for it.")
        return min(starts)

    return first_day


_EVE = "It begins the evening before."
_MOON = "It may move by a day, with the sighting of the moon."
_LENT = _from_easter(-21)
_SPRING = _nth(9, SU)

# A longer name comes before any that it starts with.
_HOLIDAYS = (
    Holiday("Christmas Eve", "(?:christmas|xmas) eve", _fixed(12, 24)),
    Holiday("Christmas", "(?:christmas|xmas)(?: day)?", _fixed(12, 25)),
    Holiday("Boxing Day", "boxing day", _fixed(12, 26)),
    Holiday("New Year's Eve", "new years? eve", _fixed(12, 31)),
    Holiday("New Year's Day", "new years?(?: day)?", _fixed(1, 1)),
    Holiday("Martin Luther King Day", "(?:martin luther king(?: jr)?|mlk) day", _nth(1, MO(3))),
    Holiday("Groundhog Day", "groundhog day", _fixed(2, 2)),
    Holiday("Valentine's Day", "(?:st |saint )?valentines?(?: day)?", _fixed(2, 14)),
    Holiday("Presidents' Day", "presidents? day", _nth(2, MO(3))),
    Holiday("Saint Patrick's Day", "(?:st|saint) (?:patricks?|paddys?) day", _fixed(3, 17)),
    Holiday("April Fools' Day", "april fools?(?: day)?", _fixed(4, 1)),
    Holiday("Shrove Tuesday", "pancake day|shrove tuesday|mardi gras", _from_easter(-47)),
    Holiday("Ash Wednesday", "ash wednesday", _from_easter(-46)),
    Holiday("Palm Sunday", "palm sunday", _from_easter(-7)),
    Holiday("Good Friday", "good friday", _from_easter(-2)),
    Holiday("Easter Monday", "easter monday", _from_easter(1)),
    Holiday("Easter", "easter(?: sunday| day)?", _from_easter(0)),
    Holiday("Pentecost", "pentecost", _from_easter(49)),
    Holiday("Earth Day", "earth day", _fixed(4, 22)),
    Holiday("Mothering Sunday", "mothering sunday", _LENT),
    Holiday("Mother's Day", "mothers? day", _by_country(_nth(5, SU(2)), GB=_LENT, IE=_LENT)),
    Holiday("Memorial Day", "memorial day", _nth(5, MO(-1), 31)),
    Holiday("Father's Day", "fathers? day", _by_country(_nth(6, SU(3)), AU=_SPRING, NZ=_SPRING)),
    Holiday("Juneteenth", "juneteenth", _fixed(6, 19)),
    Holiday("Canada Day", "canada day", _fixed(7, 1)),
    Holiday("American Independence Day", "independence day", _fixed(7, 4)),
    Holiday("Labor Day", "labor day", _nth(9, MO)),
    Holiday("Columbus Day", "columbus day", _nth(10, MO(2))),
    Holiday("Halloween", "hallowe'?en", _fixed(10, 31)),
    Holiday("Bonfire Night", "bonfire night|guy fawkes(?: night| day)?", _fixed(11, 5)),
    Holiday("Veterans Day", "veterans? day", _fixed(11, 11)),
    Holiday("Remembrance Day", "remembrance day", _fixed(11, 11)),
    Holiday(
        "Thanksgiving", "thanksgiving(?: day)?", _by_country(_nth(11, TH(4)), CA=_nth(10, MO(2)))
    ),
    Holiday("Lunar New Year", "(?:chinese|lunar) new year", _lunar("SG", "Chinese New Year")),
    Holiday("Passover", "passover|pesach", _lunar("IL", "Pesach"), _EVE),
    Holiday("Rosh Hashanah", "rosh hashanah?", _lunar("IL", "Rosh Hashanah"), _EVE),
    Holiday("Yom Kippur", "yom kippur", _lunar("IL", "Yom Kippur"), _EVE),
    Holiday("Hanukkah", "c?hann?ukk?ah?", _lunar("IL", "Hanukkah"), _EVE),
    Holiday("Holi", "holi", _lunar("IN", "Holi")),
    Holiday("Diwali", "diwali", _lunar("IN", "Diwali")),
    Holiday("Eid al-Adha", "eid [au]l adha", _lunar("SG", "Eid al-Adha"), _MOON),
    Holiday("Eid al-Fitr", "eid(?: [au]l fitr)?", _lunar("SG", "Eid al-Fitr"), _MOON),
)

HOLIDAY = "|".join(holiday.pattern for holiday in _HOLIDAYS)
_EACH = re.compile("|".join(rf"\b({holiday.pattern})\b" for holiday in _HOLIDAYS))


def find_holiday(phrase: str) -> Holiday | None:
    found = _EACH.search(phrase)
    return _HOLIDAYS[found.lastindex - 1] if found and found.lastindex else None
