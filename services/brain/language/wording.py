"""Formats numbers, dates and lists for answers. The gateway rewrites them for speech."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from decimal import Context, Decimal
from fractions import Fraction

from num2words import num2words

_LONGEST = 33  # digits that can be read out
_SMALLEST = -7  # as a power of ten
_WIDE = Context(prec=2 * _LONGEST)
_SECOND_PERSON = {
    **{"i am": "you are", "i'm": "you're", "i was": "you were", "i": "you", "me": "you"},
    **{"my": "your", "mine": "yours", "myself": "yourself", "our": "your", "i've": "you've"},
    **{"i'll": "you'll", "i'd": "you'd"},
}
_FIRST_PERSON = re.compile(rf"(?i)(?<![\w'-])(?:{'|'.join(_SECOND_PERSON)})(?![\w'-])")


def decimal(value: Fraction, places: int) -> str | None:
    """Returns `value` in digits, or None if it needs more than `places` decimals."""
    if (value * 10**places).denominator != 1 or abs(value) >= 10**_LONGEST:
        return None
    return _digits(_WIDE.divide(value.numerator, value.denominator))


def rounded(value: Fraction, figures: int) -> str:
    """Rounds to significant figures, but never rounds the whole part of an everyday number."""
    near = _WIDE.divide(value.numerator, value.denominator)
    if value and not _SMALLEST < near.adjusted() < 15:
        near = Context(prec=figures).plus(near)
        lead = _digits(near.scaleb(-near.adjusted()))
        return f"{lead} times 10 to the power of {near.adjusted()}"
    return _digits(Context(prec=max(figures, near.adjusted() + 1)).plus(near))


def mixed(value: Fraction) -> str:
    whole, part = divmod(abs(value), 1)
    written = f"{whole} {part}" if whole and part else str(whole or part)
    return f"-{written}" if value < 0 else written


def as_written(number: str) -> str:
    """Formats a normalised number to be said back."""
    if "/" in number:
        above, below = map(int, number.split("/"))
        units, rest = divmod(above, below)
        return f"{units} {rest}/{below}" if units and rest else number
    whole, point, decimals = number.partition(".")
    return f"{int(whole):,}{point}{decimals}"


def counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def capitalised(text: str) -> str:
    """Capitalises the first letter and, unlike `str.capitalize`, keeps later capitals."""
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return f"{capitalised(text)}."


def with_stop(text: str) -> str:
    """Adds a full stop, unless the text already ends in punctuation."""
    return f"{text}." if text[-1:].isalnum() else text


def in_second_person(text: str) -> str:
    """Turns "to call my mother" into "to call your mother"."""
    return _FIRST_PERSON.sub(lambda found: _SECOND_PERSON[found[0].lower()], text)


def clock_time(moment: datetime | time) -> str:
    return f"{moment.hour % 12 or 12}:{moment:%M} {'AM' if moment.hour < 12 else 'PM'}"


def month_and_day(day: date) -> str:
    return f"{day:%B} {num2words(day.day, to='ordinal_num')}"


def _digits(number: Decimal) -> str:
    return f"{number.normalize(_WIDE):,f}"


def with_values(deed: str, arguments: Mapping[str, object]) -> str:
    """Appends a call's arguments in words, as in "unlock door, with door front"."""
    return f"{deed}, with {_value(dict(arguments))}" if arguments else deed


def _value(value: object) -> str:
    if isinstance(value, dict):
        return listed([f"{in_words(key)} {_value(one)}" for key, one in value.items()] or ["none"])
    if isinstance(value, list):
        return listed([_value(one) for one in value] or ["none"])
    return " ".join(str(value).replace("_", " ").split())


def in_words(name: str) -> str:
    """Turns an identifier, such as "turnOn" or "turn_on", into words."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name).lower().split())
