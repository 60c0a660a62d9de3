"""Parses durations in a normalised request, such as "an hour and 1/2" or "1 hour 30"."""

import re
from fractions import Fraction

from services.brain.language.numerals import NUMBER

DURATION = r"§\d+"  # the placeholder for a duration

_SECONDS = {
    **{"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60},
    **{"h": 3_600, "hr": 3_600, "hour": 3_600, "day": 86_400, "week": 604_800},
    **{"fortnight": 1_209_600, "month": 2_592_000, "year": 31_536_000},
}
UNIT = rf"(?:{'|'.join(unit for unit in _SECONDS if len(unit) > 1)})s?"
_FRACTION = r"\d+/[1-9]\d*"
_COUNT = rf"{NUMBER}(?: of)?(?: an?)?|an?|(?<=another )|(?:[13] )?quarter(?: an?)?"
_PART = re.compile(
    rf"(?<![\w./:])(?P<minus>(?<!\d )(?:minus|-) )?"
    rf"(?:(?P<count>{_COUNT}) ?(?:(?:more|extra|whole|full) )?"
    rf"|(?=(?:hour|minute) (?:and {_FRACTION}|timer|long)))"
    rf"(?<![^ ])(?P<unit>{UNIT}|(?<=\d )[smh])\b(?<!\ba second(?= timer| alarm| 1\b))"
    rf"(?: and (?P<more>{_FRACTION})(?![\d/]| (?:of )?(?:an? )?{UNIT}\b))?"
)
_MAX_SECONDS = 10**14  # anything longer is as absurd, and is read as this
_JOINS = (" ", " and ", " plus ")
# Not 1, which is the "one" of "the ten minute one".
_BARE = re.compile(rf" (?:and )?(0?[2-9]|[1-5]\d)(?![\w./:]| (?:{UNIT}|[smh]|[ap]m|more)\b)")


def extract_durations(request: str) -> tuple[str, list[int]]:
    """Replaces each duration with `§0`, `§1` and so on. Returns that text, and their seconds."""
    text, end, last_unit = "", 0, 0
    lengths: list[Fraction] = []
    for part in _PART.finditer(request):
        if part.start() < end:
            continue
        unit = _SECONDS.get(part["unit"]) or _SECONDS[part["unit"][:-1]]
        seconds = (_count(part["count"] or "") + Fraction(part["more"] or 0)) * unit
        gap, end = request[end : part.start()], part.end()
        if unit in (60, 3_600) and (bare := _BARE.match(request, end)):
            seconds, end = seconds + int(bare[1]) * unit // 60, bare.end()
        if gap in _JOINS and unit < last_unit and not part["minus"]:
            lengths[-1] += seconds
        else:
            text += f"{gap}§{len(lengths)}"
            lengths.append(-seconds if part["minus"] else seconds)
        last_unit = unit
    bounded = [min(max(round(one), -_MAX_SECONDS), _MAX_SECONDS) for one in lengths]
    return text + request[end:], bounded


def _count(words: str) -> Fraction:
    number = re.match(NUMBER, words)
    return Fraction(number[0] if number else 1) / (4 if "quarter" in words else 1)
