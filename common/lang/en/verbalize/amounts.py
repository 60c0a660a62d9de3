"""Rules for money, measures and ranges. Most of their numbers are left for later rules."""

import re

from common.lang.en.verbalize.numbers import DECIMAL, FRACTION, cardinal, fraction
from common.lang.en.verbalize.rule import any_of, rule

# The singular, and the plural if it is not made with an s.
_UNITS = {
    **{"mm": "millimeter", "cm": "centimeter", "m": "meter", "km": "kilometer", "nm": "nanometer"},
    **{"in.": "inch/inches", "ft": "foot/feet", "yd": "yard", "mi": "mile"},
    **{"mg": "milligram", "g": "gram", "kg": "kilogram", "oz": "ounce", "lb": "pound"},
    **{"ml": "milliliter", "l": "liter", "L": "liter", "tsp": "teaspoon", "tbsp": "tablespoon"},
    **{"fl oz": "fluid ounce", "fl. oz": "fluid ounce", "qt": "quart", "gal": "gallon"},
    **{"ms": "millisecond", "sec": "second", "min": "minute", "h": "hour", "hr": "hour"},
    **{"wk": "week", "mo": "month", "yr": "year", "cc": "cubic centimeter"},
    **{word: word for word in ("cup", "teaspoon", "tablespoon")},  # for "3/4 cup"
    **{"sq ft": "square foot/square feet", "sq mi": "square mile", "sq km": "square kilometer"},
    **{"mph": "mile per hour/miles per hour", "kph": "kilometer per hour/kilometers per hour"},
    **{"mpg": "mile per gallon/miles per gallon", "bpm": "beat per minute/beats per minute"},
    **{"°": "degree", "°F": "degree Fahrenheit/degrees Fahrenheit", "cal": "calorie"},
    **{"°C": "degree Celsius/degrees Celsius", "kcal": "kilocalorie", "¢": "cent"},
    **{"W": "watt", "kW": "kilowatt", "kWh": "kilowatt hour", "V": "volt", "dB": "decibel"},
    **{"Hz": "hertz/hertz", "kHz": "kilohertz/kilohertz", "MHz": "megahertz/megahertz"},
    **{"GHz": "gigahertz/gigahertz", "Mbps": "megabit per second/megabits per second"},
    **{"KB": "kilobyte", "MB": "megabyte", "GB": "gigabyte", "TB": "terabyte"},
}
_BY_LOWER = {written.lower(): spoken for written, spoken in _UNITS.items()}
# A letter by itself keeps its case: 5G is no weight.
_UNIT = "(?:(?i:{})s?|{})".format(
    any_of(unit for unit in _UNITS if len(unit) > 1 and unit != "in."),
    any_of(unit for unit in _UNITS if len(unit) == 1) + r"|in\.(?= [a-z\d])",
)
_PER = {"s": "second", "d": "day"}
_PER_UNIT = rf"{_UNIT}|{any_of(_PER)}|hour|day|week|month|year"
_SHAPES = {"2": "square ", "²": "square ", "3": "cubic ", "³": "cubic "}
_SCALE = r"(?:thousand|[mb]illion|trillion)"
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_CURRENCIES = {
    "$": ("dollar", "cent"),
    "£": ("pound", "penny/pence"),
    "€": ("euro", "cent"),
    "₹": ("rupee", "paisa/paise"),
    "¥": ("yen/yen", ""),
    "₩": ("won/won", ""),
}
_CURRENCY = f"[{''.join(_CURRENCIES)}]"
_ARTICLE = re.compile(r"\b[Aa]n? $")


def _form(forms: str, *, single: bool) -> str:
    one, _, many = forms.partition("/")
    return one if single else many or f"{one}s"


def _unit(written: str, *, single: bool) -> str:
    key = written.lower()
    forms = _BY_LOWER.get(key) or _BY_LOWER.get(key.removesuffix("s")) or _PER.get(key, key)
    return _form(forms, single=single)


def _is_adjective(found: re.Match[str]) -> bool:
    """Whether the amount describes a noun, as in "a 5 km walk" and "a $5 bill"."""
    before = found.string[max(0, found.start() - 4) : found.start()]
    return bool(_ARTICLE.search(before))


def _money(found: re.Match[str]) -> str:
    major, minor = _CURRENCIES[found["sign"]]
    whole, _, cents = found["amount"].partition(".")
    cents = cents.rstrip("0")
    if scale := found["scale"] or _SCALES.get((found["letter"] or "").lower()):
        return f"{cardinal(found['amount'])} {scale} {_form(major, single=False)}"
    if cents and (len(cents) > 2 or not minor):
        return f"{cardinal(found['amount'])} {_form(major, single=False)}"
    said = []
    if whole.strip("0") or not cents:
        single = whole == "1" or _is_adjective(found)
        said.append(f"{cardinal(whole or 0)} {_form(major, single=single)}")
    if cents:
        count = int(cents.ljust(2, "0"))
        said.append(f"{cardinal(count)} {_form(minor, single=count == 1)}")
    return " and ".join(said)


def _measure(found: re.Match[str]) -> str:
    amount, shape = found["amount"], _SHAPES.get(found["power"], "")
    if re.fullmatch(r"\d+/\d+", amount):
        unit = shape + _unit(found["unit"], single=True)
        article = "an" if re.match("[aeio]|hour", unit) else "a"
        part = "half" if amount == "1/2" else f"{fraction(amount)} of"
        return f"{part} {article} {unit}"
    single = amount == "1" or found["gap"] == "-" or _is_adjective(found)
    unit = shape + _unit(found["unit"], single=single and not found["scale"])
    said = fraction(amount) if "/" in amount else cardinal(amount)
    return f"{said}{found['scale'] or ''} {unit}"


def _counted_range(found: re.Match[str]) -> str:
    return f"{cardinal(found[1])} to "


RULES = (
    rule(r"° ?([CF])\b", r"°\1"),
    rule(r"\b(\d)['’′] ?(\d\d?)(?:[\"”″]|'')", r"\1 foot \2"),
    rule(rf"({_CURRENCY})({DECIMAL})[-–](?=\d)", r"\1\2 to \1"),
    rule(rf"({DECIMAL})[-–](?={DECIMAL} ?{_UNIT}(?!\w))", _counted_range),
    rule(
        rf"(?:(?<=\d)|(?<=\d[s%°])|(?<=\d°[CF])|(?<=\d[snrt][tdh]))(?: ?– ?|-| - )"
        rf"(?={_CURRENCY}?\d(?!/\d))",
        " to ",
    ),
    rule(
        rf"(?:(?<=\d)|(?<=[a-z²³]))/({_PER_UNIT})(?![\w/])",
        lambda found: f" per {_unit(found[1], single=True)}",
    ),
    rule(
        rf"(?:\bUS)?(?P<sign>{_CURRENCY}) ?(?P<amount>{DECIMAL})"
        rf"(?: (?P<scale>{_SCALE})\b|(?P<letter>(?i:bn|[kmb]))\b)?",
        _money,
    ),
    rule(
        rf"(?P<amount>{FRACTION}|{DECIMAL})(?P<scale> {_SCALE})?(?P<gap>[ -]?)(?P<unit>{_UNIT})"
        r"(?P<power>[23²³])?(?![\w'’])(?:\.(?= [a-z\d]))?",
        _measure,
    ),
    rule(r"°[CF]?", lambda found: f" {_unit(found[0], single=False)} "),
    rule(_CURRENCY, lambda found: f" {_form(_CURRENCIES[found[0]][0], single=False)} "),
)
