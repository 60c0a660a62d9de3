"""From one unit to another, in the kitchen too."""

import re
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from common.cards import EquationCard
from services.brain.knowledge.measures import GRAMS_IN_A_CUP, UNIT, Unit, convert, find_unit
from services.brain.language.amounts import AMOUNT, SMALLER, Part, read_amount
from services.brain.language.grammar import ASKING, take, unwrap, words
from services.brain.language.lead_in import after_any_remark
from services.brain.language.normalise import normalise
from services.brain.language.wording import decimal, mixed, rounded, sentence
from services.brain.locale import Units
from services.brain.skill import Action, Cannot, Note, Result, Situation, Skill

_LONGEST = 100
_UNEVEN = ("month", "year", "decade", "century")

Words = Annotated[str, Field(max_length=_LONGEST)]


class Convert(Action):
    """Convert an amount, such as "5 feet 3 inches", to another unit."""

    verb = "convert"
    repeatable = True
    amount: Words
    to_unit: Words
    ingredient: Words = ""

    async def run(self, situation: Situation) -> Result:
        parts, ingredient = read_amount(_plain(self.amount)), normalise(self.ingredient)
        targets = [find_unit(name) for name in _plain(self.to_unit).split(" and ")]
        if not parts or not all(targets):
            raise Cannot("I couldn't make out those units. Please say it another way.")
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
        of = f" of {ingredient}" if len(kinds) > 1 else ""
        return Result(
            sentence(f"{asked}{of} is {said}"),
            note={"asked": self.model_dump()},
            card=EquationCard(kind="conversion", asked=f"{asked}{of}", result=said),
        )


def _plain(text: str) -> str:
    return re.sub(r"(?<=\d) in(?= (?:in|to|into)\b|$)|^in$", " inches", normalise(text)).strip()


def _in_context(
    parts: list[Part], units: list[Unit], ingredient: str
) -> tuple[list[Part], list[Unit]]:
    """An ounce beside a cup is a fluid one, and plain degrees are of the other scale."""

    def meant(unit: Unit, other: Unit) -> Unit:
        if unit.one == "ounce" and other.kind == "volume" and ingredient not in _WEIGHED:
            return find_unit("fluid ounce") or unit
        if unit.one == "degree":
            return find_unit("celsius" if "Celsius" not in other.one else "fahrenheit") or unit
        return unit

    parts = [Part(count, meant(unit, units[0])) for count, unit in parts]
    return parts, [meant(unit, parts[0].unit) for unit in units]


def _converted(parts: list[Part], units: list[Unit], ingredient: str, system: Units) -> str:
    is_a_pair = len(units) == 2 and SMALLER.get(units[0].one) == units[1].one
    totals = [
        sum((_one(part, unit, ingredient, system) for part in parts), Fraction()) for unit in units
    ]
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
    said = (
        _result(total, unit, system, rough=rough) for total, unit in zip(totals, units, strict=True)
    )
    return ", or ".join(said)


def _one(part: Part, unit: Unit, ingredient: str, system: Units) -> Fraction:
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


def _result(count: Fraction, unit: Unit, system: Units, *, rough: bool) -> str:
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


def match(request: str) -> Action | None:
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
    return Convert(amount=amount, to_unit=to_unit, ingredient=ingredient)


def _ingredient(rest: str) -> str | None:
    """Empty if there is none, and None if other words show that this is no conversion."""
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
    earlier = Convert.model_validate(note["asked"])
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


SKILL = Skill("convert", after_any_remark(match), (Convert,), "convert measures", follow_up)
