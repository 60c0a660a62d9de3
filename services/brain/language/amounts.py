"""Parses amounts with units, such as "five foot three" or "three quarters of a cup"."""

import re
from fractions import Fraction
from typing import NamedTuple

from services.brain.knowledge.units import UNIT, Unit, find_unit
from services.brain.language.numerals import NUMBER

# The unit of the number that follows, in "five foot three".
SMALLER = {
    "foot": "inch",
    "stone": "pound",
    "pound": "ounce",
    "hour": "minute",
    "meter": "centimeter",
    "minute": "second",
}

_COUNT = rf"(?:(?:minus|-) )?{NUMBER}(?: of)?(?: an?)?|an?"
_PART = re.compile(
    rf"(?P<count>{_COUNT}) (?P<unit>{UNIT})\b(?: and (?P<more>\d+/[1-9]\d*)"
    rf"(?! (?:of )?(?:an? )?(?:{UNIT})\b))?"
)
_ANY_PART = re.sub(r"\?P<\w+>", "?:", _PART.pattern)
AMOUNT = re.compile(
    rf"(?<![\w./]){_ANY_PART}(?: (?:and |plus )?(?={NUMBER}){_ANY_PART}){{0,3}}"
    rf"(?: {NUMBER}(?![\w./]))?"
)


class Quantity(NamedTuple):
    """A number and its unit."""

    number: Fraction
    unit: Unit


def read_amount(text: str) -> list[Quantity] | None:
    """Returns the amount's parts, or None unless every word is understood."""
    if unit := find_unit(text):
        return [Quantity(Fraction(1), unit)]
    if not AMOUNT.fullmatch(text):
        return None
    parts, end = [], 0
    for found in _PART.finditer(text):
        number = re.search(NUMBER, found["count"])
        count = Fraction(number[0] if number else 1) + Fraction(found["more"] or 0)
        if not (unit := find_unit(found["unit"])):
            return None
        parts.append(Quantity(-count if found["count"].startswith(("minus", "-")) else count, unit))
        end = found.end()
    if rest := text[end:].strip():
        if not (smaller := find_unit(SMALLER.get(parts[-1].unit.one, ""))):
            return None
        parts.append(Quantity(Fraction(rest), smaller))
    return parts
