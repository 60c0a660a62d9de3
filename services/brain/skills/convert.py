"""The convert skill converts units and oven settings, and scales amounts for cooking."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from common.cards import EquationCard
from services.brain.knowledge.calculator import evaluate
from services.brain.knowledge.locale import Units
from services.brain.knowledge.units import GAS_MARKS, GRAMS_IN_A_CUP, UNIT, Unit, convert, find_unit
from services.brain.language.amounts import AMOUNT, SMALLER, Quantity, read_amount
from services.brain.language.arithmetic import read_sum
from services.brain.language.grammar import ASKING, is_made_of, take, unwrap, words
from services.brain.language.lead_in import after_any_remark
from services.brain.language.normalise import normalise
from services.brain.language.numerals import NUMBER
from services.brain.language.wording import decimal, mixed, rounded, sentence
from services.brain.skill import Action, Cannot, Note, Result, Situation, Skill

_LONGEST = 100
_FAN_GAIN = 20  # degrees Celsius
_UNKNOWN_UNITS = "I couldn't make out those units. Please say it another way."
_UNEVEN = ("month", "year", "decade", "century")
# A part of one of these is also given in the next, which is easier to measure.
_FINER = {"cup": "tablespoon", "tablespoon": "teaspoon", "hour": "minute", "minute": "second"}
_OVEN_WORDS = {
    "gas": "gas mark {}",
    "celsius": "{} degrees Celsius",
    "fan": "{} degrees Celsius with a fan",
    "fahrenheit": "{} degrees Fahrenheit",
}

Words = Annotated[str, Field(max_length=_LONGEST)]


class ConvertUnits(Action):
    """Convert an amount to another unit."""

    verb = "convert"
    repeatable = True
    amount: Words
    to_unit: Words
    ingredient: Words = ""

    async def run(self, situation: Situation) -> Result:
        parts, ingredient = _parts(_plain(self.amount)), normalise(self.ingredient)
        targets = [find_unit(name) for name in _plain(self.to_unit).split(" and ")]
        if not all(targets):
            raise Cannot(_UNKNOWN_UNITS)
        if "stick" in self.amount + self.to_unit:
            ingredient = ingredient or "butter"
        parts, units = _in_context(parts, list(filter(None, targets)), ingredient)
        kinds = {parts[0].unit.kind, units[0].kind}
        if kinds == {"weight", "volume"} and not ingredient:
            question = "That depends on the ingredient. Which one is it?"
            return Result(question, note={"asked": self.model_dump(), "asking": True})
        system = situation.locale.units
        asked = " ".join(_measure(*part, system) for part in parts)
        said = _converted(parts, units, ingredient, system)
        asked += f" of {ingredient}" if len(kinds) > 1 else ""
        card = EquationCard(kind="conversion", asked=asked, result=said)
        return Result(sentence(f"{asked} is {said}"), note={"asked": self.model_dump()}, card=card)


class Scale(Action):
    """An amount is halved, multiplied or added up, and keeps its unit."""

    verb = "scale"
    repeatable = True
    before: str
    amount: str
    after: str
    to_unit: str

    async def run(self, situation: Situation) -> Result:
        parts, system = _parts(self.amount), situation.locale.units
        factor = evaluate(read_sum(f"{self.before}1{self.after}").tree).number
        unit = find_unit(self.to_unit) or parts[-1].unit
        total = factor * _total(parts, unit, system)
        is_a_fraction = unit.elsewhere and total.denominator <= 12
        said = _measure(total, unit, system) if is_a_fraction else _result(total, unit, system)
        has_a_measure = total.denominator == 1 or (unit.one == "cup" and total.denominator <= 4)
        if not has_a_measure and (finer := find_unit(_FINER.get(unit.one, ""))):
            finer = replace(finer, system=unit.system)
            said += f", or {_converted([Quantity(total, unit)], [finer], '', system)}"
        joint = " plus " if " plus " in self.amount else " "
        asked = self.before + joint.join(_measure(*part, system) for part in parts) + self.after
        card = EquationCard(kind="sum", asked=asked, result=said)
        return Result(sentence(f"{asked} is {said}"), card=card)


class Portions(Action):
    """Says how many portions of a size are in an amount."""

    verb = "portions"
    repeatable = True
    portion: str
    amount: str

    async def run(self, situation: Situation) -> Result:
        (size, unit), system = _parts(self.portion)[0], situation.locale.units
        if not size:
            raise Cannot("You can't divide by zero.")
        count = _total(_parts(self.amount), unit, system) / size
        said = mixed(count) if count.denominator <= 4 else f"about {rounded(count, 3)}"
        return Result(f"That's {said} lots of {_measure(size, unit, system)}.")


class Oven(Action):
    """Converts among gas marks, Celsius, fan ovens and Fahrenheit."""

    verb = "oven"
    repeatable = True
    setting: str
    scale: str
    to_scale: str  # empty for all the others

    async def run(self, situation: Situation) -> Result:
        if self.scale == "gas":
            if self.setting not in GAS_MARKS:
                raise Cannot("Gas marks are a quarter, a half, and 1 to 9.")
            mark, (celsius, fahrenheit) = self.setting, GAS_MARKS[self.setting]
        else:
            degrees = int(self.setting) + (_FAN_GAIN if self.scale == "fan" else 0)
            celsius = round((degrees - 32) / 18) * 10 if self.scale == "fahrenheit" else degrees
            in_books = dict(GAS_MARKS.values())
            fahrenheit = in_books.get(celsius) or round((celsius * 1.8 + 32) / 5) * 5
            if not 100 <= celsius <= 260:
                raise Cannot("I only know oven settings from 100 to 260 degrees Celsius.")
            gaps = {m: (abs(c - celsius), abs(f - fahrenheit)) for m, (c, f) in GAS_MARKS.items()}
            mark = min(gaps, key=gaps.__getitem__)
        fan = celsius - _FAN_GAIN
        settings = {"gas": mark, "celsius": celsius, "fan": fan, "fahrenheit": fahrenheit}
        others = [one for one in settings if one != self.scale and self.to_scale in ("", one)]
        asked = _OVEN_WORDS[self.scale].format(self.setting)
        said = "about " + ", or ".join(_OVEN_WORDS[one].format(settings[one]) for one in others)
        card = EquationCard(kind="conversion", asked=asked, result=said)
        return Result(sentence(f"{asked} is {said}"), card=card)


def _parts(amount: str) -> list[Quantity]:
    if not (parts := read_amount(amount)):
        raise Cannot(_UNKNOWN_UNITS)
    return parts


def _plain(text: str) -> str:
    return re.sub(r"(?<=\d) in(?= (?:in|to|into)\b|$)|^in$", " inches", normalise(text)).strip()


def _in_context(
    parts: list[Quantity], units: list[Unit], ingredient: str
) -> tuple[list[Quantity], list[Unit]]:
    """Resolves ambiguous units: ounces beside cups are fluid, and "degrees" is the other scale."""

    def meant(unit: Unit, other: Unit) -> Unit:
        if unit.one == "ounce" and other.kind == "volume" and ingredient not in _WEIGHED:
            return find_unit("fluid ounce") or unit
        if unit.one == "degree":
            return find_unit("celsius" if "Celsius" not in other.one else "fahrenheit") or unit
        return unit

    parts = [Quantity(count, meant(unit, units[0])) for count, unit in parts]
    return parts, [meant(unit, parts[0].unit) for unit in units]


def _converted(parts: list[Quantity], units: list[Unit], ingredient: str, system: Units) -> str:
    is_a_pair = len(units) == 2 and SMALLER.get(units[0].one) == units[1].one
    totals = [_total(parts, unit, system, ingredient) for unit in units]
    if units[0].kind == "temperature" and convert(totals[0], units[0].in_pint, "kelvin") < 0:
        raise Cannot("Nothing can be that cold. It's below absolute zero.")
    count, source = parts[0]
    # Months differ in length, and so do years, though everyone takes one year for 365 days.
    uneven = (source.one in _UNEVEN) != (units[0].one in _UNEVEN)
    rough = source.kind != units[0].kind or (uneven and not (count == 1 and source.one == "year"))
    if is_a_pair:
        whole, rest = divmod(round(totals[1], 1), totals[1] / totals[0] if totals[0] else 1)
        pair = f"{_measure(Fraction(whole), units[0], system)} {_measure(rest, units[1], system)}"
        return pair if totals[1] == round(totals[1], 1) and not rough else f"about {pair}"
    pairs = zip(totals, units, strict=True)
    return ", or ".join(_result(total, unit, system, rough) for total, unit in pairs)


def _total(parts: list[Quantity], unit: Unit, system: Units, ingredient: str = "") -> Fraction:
    return sum((_in_unit(part, unit, ingredient, system) for part in parts), Fraction())


def _in_unit(part: Quantity, unit: Unit, ingredient: str, system: Units) -> Fraction:
    source, target = part.unit.definition(system), unit.definition(system)
    if part.unit.kind == unit.kind:
        return convert(part.number, source, target)
    if {part.unit.kind, unit.kind} != {"weight", "volume"}:
        raise Cannot(
            f"I can't turn {part.unit.many} into {unit.many}. "
            f"One measures {part.unit.kind}, and the other {unit.kind}."
        )
    if ingredient not in GRAMS_IN_A_CUP:
        raise Cannot(f"I don't know how much a cup of {ingredient} weighs.")
    grams = GRAMS_IN_A_CUP[ingredient]
    if unit.kind == "weight":
        return convert(convert(part.number, source, "cup") * grams, "gram", target)
    return convert(convert(part.number, source, "gram") / grams, "cup", target)


def _result(count: Fraction, unit: Unit, system: Units, rough: bool = False) -> str:
    is_in_thirds = count.denominator == 3 and unit.kind == "volume"
    if not rough and (decimal(count, places=4) or is_in_thirds):
        return _measure(count, unit, system)
    near = rounded(count, 3 if rough or unit.kind == "temperature" or abs(count) < 10 else 4)
    return f"about {near} {unit.name(single=near == '1', units=system)}"


def _measure(count: Fraction, unit: Unit, system: Units) -> str:
    is_kitchen = unit.elsewhere and count.denominator in (2, 3, 4, 8)
    written = mixed(count) if is_kitchen else decimal(count, places=10) or mixed(count)
    if "/" in written and abs(count) < 1:
        name = unit.name(single=True, units=system)
        return f"{written} of {'an' if name.startswith(('a', 'i', 'o', 'hour')) else 'a'} {name}"
    return f"{written} {unit.name(single=abs(count) == 1, units=system)}"


_WEIGHED = GRAMS_IN_A_CUP.keys() - {"water", "milk", "buttermilk", "cream", "heavy cream", "oil"}
_WORDS = ASKING | words("""
    = altogether amount approximately as become best between big calculate change changed cold come
    comes compare compared comprise contain contained contains conversion conversions convert
    converted converting correct did difference each easiest easy equal equals equivalent explain
    expressed factor far fit fits formula from full goes had heavy hot in inside instead into long
    made make makes many measure measured measurement measurements method much number on or per
    process proper rate ratio ratios right roughly same should simple single something swap switch
    take takes tall teach terms total translate turn turned understand unit units use value versus
    vs way weigh weighs when where whole with within work works worth
""")
_A_UNIT = re.compile(rf"\b(?:{UNIT})(?: and (?:{UNIT}))?\b")
_ONE_UNIT = re.compile(rf"\b(?:{UNIT})\b")
_ASKED_FOR = re.compile(rf"\bhow (?:many|much) ((?:{UNIT})(?: and (?:{UNIT}))?)\b")
_LINKED = re.compile(r"\b(?:many|much|in|into|to|as|between|equals?|conver\w+)\b")
# These ask about the calendar, fuel or diet.
_SOMETHING_ELSE = re.compile(
    r"\bmiles? (?:per|to the|a|on a|to a) (?:gallon|lit)|\b(?:this|that) (?:week|month|year)\b"
    r"|\b(?:should|can|do|did|may|will) (?:i|you|we) (?:have|take|use|get|go|make|work|read)\b"
)
_SCALED = re.compile(
    rf"(?P<before>(?:double|twice|triple|{NUMBER} (?:times|lots of|percent of)"
    r"|\d+/[1-9]\d* of) (?=\d))?"
    rf"(?P<amount>{AMOUNT.pattern})"
    r"(?: of(?: (?!times|divided|doubled|halved|plus|minus|in\b|to\b)[a-z]+){1,2})?"
    rf"(?P<after> (?:times|divided by) {NUMBER}| doubled| halved)?(?: in (?P<to_unit>{UNIT}))?"
)
_PORTIONS = re.compile(
    rf"how many ({NUMBER}(?: of)?(?: an?)? (?:{UNIT})) (?:(?:are|is|there|in|into|go|make|up) )+"
    rf"({AMOUNT.pattern})(?: of [a-z]+)?"
)
_BARE_DEGREES = re.compile(r"(?<=\d)(?= (?:in|to|into) (?:degrees )?(?:cel[sc]|centigrade|fah?r))")
_OVEN_SETTING = re.compile(
    rf"\bgas (?:mark )?(?P<mark>{NUMBER})|(?P<fan>\bfan )?\b(?P<degrees>\d{{3}})\b(?: degrees?)?"
    r"(?: (?P<scale>celsius|centigrade|c|fahrenheit|f)\b)?(?P<with_fan> fan\b)?"
)
_OVEN_SCALES = {one: one for one in _OVEN_WORDS} | {"c": "celsius", "f": "fahrenheit"}
_OF_OVENS = _WORDS | words("""
    assisted c celsius centigrade conventional degrees electric f fahrenheit fan gas mark marks
    normal oven regular setting temperature
""")


def _oven(request: str) -> Action | None:
    found, rest = _OVEN_SETTING.search(request), take(_OVEN_SETTING, request)[1]
    if not found or not re.search(r"\b(?:gas|fan)\b", request) or not is_made_of(rest, _OF_OVENS):
        return None
    if not re.search(r"\b(?:what|how|convert)\b|^(?:in|to|into|as) ", rest):
        return None  # it may be an order for the oven itself
    if found["mark"] or found["fan"] or found["with_fan"]:
        scale = "gas" if found["mark"] else "fan"
        if found["scale"] in ("f", "fahrenheit"):
            return None
    else:
        named = found["scale"] or ("f" if int(found["degrees"]) > 260 else "c")
        scale = _OVEN_SCALES.get(named, "celsius")
    wanted = {_OVEN_SCALES[word] for word in rest.split() if word in _OVEN_SCALES} - {scale}
    to_scale = wanted.pop() if len(wanted) == 1 else ""
    return Oven(setting=found["mark"] or found["degrees"], scale=scale, to_scale=to_scale)


def _kinds(amount: str) -> set[str]:
    return {part.unit.kind for part in read_amount(amount) or []}


def _kitchen_sum(request: str) -> Action | None:
    if found := _PORTIONS.fullmatch(request):
        are_alike = len(_kinds(found[1]) | _kinds(found[2])) == 1
        return Portions(portion=found[1], amount=found[2]) if are_alike else None
    core = re.sub(r"^(?:(?:what|how much|how long) is|calculate|work out) ", "", request)
    core = re.sub(r"^(?:halve|1/2(?= \d))", "1/2 of", core)
    if not (found := _SCALED.fullmatch(core)):
        return None
    said = found.groupdict("")
    kinds = _kinds(said["amount"]) | _kinds(said["to_unit"])
    steps = bool(said["before"]) + bool(said["after"]) + (" plus " in said["amount"])
    # Half of a temperature is not half as hot.
    return Scale(**said) if steps == 1 and len(kinds) == 1 and kinds != {"temperature"} else None


def match(request: str) -> Action | None:
    if len(request) <= _LONGEST and (action := _oven(request) or _kitchen_sum(request)):
        return action
    if re.search(r"\bhow many \d", request):
        return None  # it counts portions, and the number is not the amount
    request = _BARE_DEGREES.sub(" degrees", request)
    if not _ONE_UNIT.search(request) or not _LINKED.search(request):
        return None
    request = _plain(request)
    asked = _ASKED_FOR.search(request)
    rest = request.replace(asked[0], "how many", 1) if asked else request
    amount, rest = take(AMOUNT, rest)
    if not amount:
        amount, rest = take(_ONE_UNIT, rest)
    to_unit, rest = (asked[1], rest) if asked else take(_A_UNIT, rest)
    ingredient = _ingredient(rest)
    if not amount or not to_unit or ingredient is None:
        return None
    if max(map(len, (amount, to_unit, ingredient))) > _LONGEST:
        return None
    parts, target = read_amount(amount), find_unit(to_unit.partition(" and ")[0])
    if parts and target:
        kinds = {parts[0].unit.kind, target.kind}
        if ingredient and not kinds <= {"weight", "volume"}:
            return None
        doubtful = "time" in kinds or len(kinds) > 1 or ingredient
        if doubtful and _SOMETHING_ELSE.search(request):
            return None
    return ConvertUnits(amount=amount, to_unit=to_unit, ingredient=ingredient)


def _ingredient(rest: str) -> str | None:
    """Returns the ingredient, if any, or None if the words show that this is no conversion."""
    name = unwrap(rest, _WORDS)
    if not name or name in GRAMS_IN_A_CUP:
        return name
    is_one_thing = name.count(" ") < 3 and _WORDS.isdisjoint(name.split())
    nutrient = re.search(
        r"\b(?:protein|fat|carbs?|carbohydrates?|fib(?:er|re)|caffeine|sodium|calcium|iron)\b|\d",
        name,
    )
    return name if f" of {name} " in f" {rest} " and is_one_thing and not nutrient else None


def follow_up(request: str, note: Note) -> Action | None:
    earlier = ConvertUnits.model_validate(note["asked"])
    rest = re.sub(r"^(?:(?:what|how) about |what is that |it is |for |of |in |to )+", "", request)
    if rest in GRAMS_IN_A_CUP:
        return earlier.model_copy(update={"ingredient": rest})
    if find_unit(rest) and rest != request:
        return earlier.model_copy(update={"to_unit": rest})
    if AMOUNT.fullmatch(rest) and len(rest) <= _LONGEST:
        return earlier.model_copy(update={"amount": rest})
    could_be_food = re.fullmatch(r"[a-z]+(?: [a-z]+)?", rest) and not set(rest.split()) & _WORDS
    if note.get("asking") and could_be_food:
        return earlier.model_copy(update={"ingredient": rest[:_LONGEST]})
    return None


SKILL = Skill("convert", after_any_remark(match), (ConvertUnits,), "convert measures", follow_up)
