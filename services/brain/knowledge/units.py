"""Defines units of measure and the weights of ingredients. `pint` does the converting."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from services.brain.knowledge.locale import Units

if TYPE_CHECKING:
    from pint import UnitRegistry


@dataclass(frozen=True)
class Unit:
    """A unit of measure, with its spoken names and its name in `pint`."""

    kind: str
    one: str
    many: str
    pattern: str  # a pattern, in normalised words
    in_pint: str
    elsewhere: str = ""  # the measure of this name outside the United States, if it differs
    system: Units | None = None  # if the request named one

    def name(self, *, single: bool, units: Units) -> str:
        imperial = self.elsewhere.startswith("imperial")
        label = "UK " if imperial and units == "metric" else ""
        if self.system and self.elsewhere:
            label = "US " if self.system == "us" else "UK " if imperial else "metric "
        return label + (self.one if single else self.many)

    def definition(self, units: Units) -> str:
        return self.in_pint if (self.system or units) == "us" else self.elsewhere or self.in_pint


def _unit(kind: str, names: str, also: str = "", in_pint: str = "", elsewhere: str = "") -> Unit:
    one, _, many = names.partition("/")
    many = many or f"{one}s"
    spelled = re.sub("(met|lit)er", r"\1(?:er|re)", f"{many}|{one}".lower())
    pattern = "|".join(filter(None, (spelled, also)))
    return Unit(kind, one, many, pattern, in_pint or one.replace(" ", "_"), elsewhere)


_PER = "(?:per|an?|/)"
_UNITS = (
    _unit("speed", "mile per hour/miles per hour", f"mph|miles? {_PER} hour", "mph"),
    _unit(
        "speed",
        "kilometer per hour/kilometers per hour",
        f"kph|kmh|(?:km|kilomet(?:er|re)s?) {_PER} (?:hour|h)",
        "km/hour",
    ),
    _unit("speed", "meter per second/meters per second", "m / s", "m/s"),
    _unit("speed", "knot"),
    _unit("area", "square inch/square inches", "sq in", "inch**2"),
    _unit("area", "square foot/square feet", "sq ft", "foot**2"),
    _unit("area", "square yard", "", "yard**2"),
    _unit("area", "square mile", "", "mile**2"),
    _unit("area", "square centimeter", "", "cm**2"),
    _unit("area", "square meter", "sq m", "m**2"),
    _unit("area", "square kilometer", "", "km**2"),
    _unit("area", "acre", "", "international_acre"),
    _unit("area", "hectare"),
    _unit("length", "millimeter", "mms?"),
    _unit("length", "centimeter", "cms?"),
    _unit("length", "decimeter"),
    _unit("length", "kilometer", "kms?"),
    _unit("length", "meter", "m"),
    _unit("length", "inch/inches"),
    _unit("length", "foot/feet", "ft"),
    _unit("length", "yard", "yds?"),
    _unit("length", "nautical mile"),
    _unit("length", "mile", "mi"),
    _unit("length", "light year"),
    _unit("volume", "fluid ounce", "fl oz|(?:fl|liquid) ounces?", "", "imperial_fluid_ounce"),
    _unit("volume", "teaspoon", "tea spoons?|teaspoonfuls?|tsps?", "", "metric_teaspoon"),
    _unit(
        "volume", "tablespoon", "table spoons?|tablespoonfuls?|tbsps?|tbs", "", "metric_tablespoon"
    ),
    _unit("volume", "dessert spoon", "dessertspoons?"),
    _unit("volume", "cup", "", "", "metric_cup"),
    _unit("volume", "stick", "", "butter_stick"),
    _unit("volume", "pint", "pts?", "", "imperial_pint"),
    _unit("volume", "quart", "qts?", "", "imperial_quart"),
    _unit("volume", "gallon", "gal", "", "imperial_gallon"),
    _unit("volume", "milliliter", "mls?|mill?s?|cc|cubic centimet(?:er|re)s?"),
    _unit("volume", "centiliter", "cl"),
    _unit("volume", "deciliter", "dl"),
    _unit("volume", "liter", "l"),
    _unit("volume", "cubic inch/cubic inches", "", "inch**3"),
    _unit("volume", "cubic foot/cubic feet", "", "foot**3"),
    _unit("volume", "cubic meter", "", "m**3"),
    _unit("weight", "milligram", "mg"),
    _unit("weight", "kilogram", "kilos?|kgs?"),
    _unit("weight", "gram", "grammes?|g"),
    _unit("weight", "ounce", "oz"),
    _unit("weight", "pound", "lbs?"),
    _unit("weight", "stone/stone", "stones"),
    _unit("weight", "metric ton", "tonnes?"),
    _unit("weight", "ton", "", "short_ton", "imperial_ton"),
    _unit("time", "millisecond"),
    _unit("time", "second", "secs?"),
    _unit("time", "minute", "mins?"),
    _unit("time", "hour", "hrs?"),
    _unit("time", "day"),
    _unit("time", "week"),
    _unit("time", "fortnight"),
    _unit("time", "month", "", "common_month"),
    _unit("time", "leap year"),
    _unit("time", "year", "", "common_year"),
    _unit("time", "decade", "", "common_decade"),
    _unit("time", "century/centuries", "", "common_century"),
    _unit(
        "temperature",
        "degree Celsius/degrees Celsius",
        r"(?:degrees? )?(?:cel[sc]\w+|centigrade|c)",
        "degC",
    ),
    _unit(
        "temperature",
        "degree Fahrenheit/degrees Fahrenheit",
        r"(?:degrees? )?(?:fah?r\w+h\w+t|f)",
        "degF",
    ),
    _unit("temperature", "kelvin/kelvin", "(?:degrees? )?kelvins?"),
    _unit("temperature", "degree"),  # of whichever scale the other is not
    _unit("data", "bit"),
    _unit("data", "byte"),
    _unit("data", "kilobyte", "kb"),
    _unit("data", "megabyte", "mb"),
    _unit("data", "gigabyte", "gb|gigs?"),
    _unit("data", "terabyte", "tb"),
    _unit("pressure", "pound per square inch/pounds per square inch", "psi", "psi"),
    _unit("pressure", "bar/bar"),
    _unit("pressure", "kilopascal", "kpa"),
    _unit("power", "watt"),
    _unit("power", "kilowatt", "kw"),
    _unit("power", "horsepower/horsepower"),
)
_DEFINITIONS = (
    "metric_teaspoon = 5 ml",
    "metric_tablespoon = 15 ml",
    "metric_cup = 250 ml",
    "dessert_spoon = 10 ml",
    "butter_stick = cup / 2",
    "international_acre = 43560 foot**2",
    "common_month = common_year / 12",
    "common_decade = 10 common_year",
    "common_century = 100 common_year",
)

# What a level US cup weighs, in grams. Packing moves these by a tenth or so.
GRAMS_IN_A_CUP = {
    **dict.fromkeys(("flour", "plain flour", "all purpose flour", "self raising flour"), 125),
    **dict.fromkeys(("sugar", "white sugar", "granulated sugar", "caster sugar"), 200),
    **dict.fromkeys(("icing sugar", "powdered sugar", "confectioners sugar"), 120),
    **dict.fromkeys(("oil", "olive oil", "vegetable oil"), 218),
    **dict.fromkeys(("cocoa", "cocoa powder"), 85),
    **dict.fromkeys(("oats", "rolled oats"), 90),
    **dict.fromkeys(("cream", "heavy cream"), 238),
    **dict.fromkeys(("yogurt", "yoghurt", "milk", "buttermilk"), 245),
    **{"bread flour": 130, "whole wheat flour": 120, "almond flour": 96, "cornstarch": 128},
    **{"brown sugar": 220, "butter": 227, "water": 237, "honey": 340, "maple syrup": 315},
    **{"rice": 185, "salt": 290, "baking powder": 220, "baking soda": 220, "peanut butter": 258},
    **{"chocolate chips": 170, "raisins": 150, "grated cheese": 113},
}

# As cookery books round them: Celsius without a fan, and Fahrenheit.
GAS_MARKS = {
    **{"1/4": (110, 225), "1/2": (120, 250), "1": (140, 275), "2": (150, 300), "3": (170, 325)},
    **{"4": (180, 350), "5": (190, 375), "6": (200, 400), "7": (220, 425), "8": (230, 450)},
    "9": (240, 475),
}

_SYSTEM = "us|american|uk|british|imperial|metric"
_LONGEST_FIRST = sorted(_UNITS, key=lambda unit: -unit.one.count(" "))
UNIT = rf"(?:(?:{_SYSTEM}) )??(?:{'|'.join(unit.pattern for unit in _LONGEST_FIRST)})"


def find_unit(name: str) -> Unit | None:
    if unit := next((unit for unit in _UNITS if re.fullmatch(unit.pattern, name)), None):
        return unit
    system, _, rest = name.partition(" ")
    if re.fullmatch(_SYSTEM, system) and (unit := find_unit(rest)):
        return replace(unit, system="us" if system in ("us", "american") else "uk")
    return None


def convert(amount: Fraction, source: str, target: str) -> Fraction:
    """Converts an amount between two units, given by their names in `pint`."""
    return Fraction(_registry().Quantity(amount, source).to(target).magnitude)


@cache
def _registry() -> "UnitRegistry[Any]":
    import pint  # half a second, which a restart in mid-turn cannot spare

    registry: UnitRegistry[Any] = pint.UnitRegistry(non_int_type=Fraction)
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry
