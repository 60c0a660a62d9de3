"""Splits "milk, eggs and macaroni and cheese" into items, and recognises groceries."""

import re
from itertools import groupby

from services.brain.language.grammar import words
from services.brain.language.stems import stems

_PAIRS = """
    mac/cheese macaroni/cheese half/half fish/chips salt/vinegar cheese/onion cream/onion
    cream/chive sweet/sour hot/sour pork/beans franks/beans cookies/cream ben/jerry's ben/jerrys
    head/shoulders arm/hammer m/ms m/m's fruit/nut steak/kidney leek/potato carrot/coriander
    chicken/mushroom sage/onion garlic/herb spinach/ricotta spinach/artichoke tomato/basil gin/tonic
    snakes/ladders chutes/ladders black/white dustpan/brush pestle/mortar mortar/pestle
"""
_JOINED = re.compile(
    "(?i)"
    + "|".join(
        rf"\b{first} (?:and|&) {last}\b|\b{first} and {last}$"
        for first, last in (pair.split("/") for pair in _PAIRS.split())
    )
    + r"|\band an? (?:half|quarter)\b|\b(?:hundred|thousand) and\b|\bbread and butter p\w+"
)
_AND = re.compile(r"(?i) (?:and(?: also)?|plus|as well as) ")
_COMMA = re.compile(r"(?<!\d)[,;]|[,;](?!\d{3})")
_CORRECTION = re.compile(r"(?i)(?:(?:no|wait|sorry|actually|I mean) ?)+")
# A transcript may have no commas. None of these describes another, as "apple" does "juice".
_STAPLES = words("""
    apples bananas beans bread butter carrots cereal cheese eggs grapes lemons lettuce milk onions
    oranges potatoes sugar tomatoes yoghurt yogurt
""")
_ONE_THING = ("butter beans", "butter milk", "butter lettuce", "cheese bread", "milk bread")
_KEPT_TOGETHER = "\N{NO-BREAK SPACE}"
# The last word of what a household shops for.
_GOODS = _STAPLES | words("""
    almonds avocados bacon bagels bags basil batteries beef beer berries biscuits bleach blueberries
    broccoli broth bulbs buns cabbage cake candles cauliflower celery cheddar cherries chicken
    chickpeas chips chocolate cinnamon cleaner cocoa coffee conditioner cookies corn courgettes
    crackers cream crisps cucumbers cumin deodorant detergent diapers dressing fish flour foil food
    fruit garlic ginger glue granola ham herbs honey hummus jam jelly juice kale ketchup leeks
    lentils limes liquid loaf mangoes margarine marmalade mayo mayonnaise meat melon mince
    mozzarella muffins mushrooms mustard napkins nappies noodles nuts oatmeal oats oil olives
    oregano paper paprika parmesan parsley pasta paste peaches peanuts pears peas pepper pesto
    pickles pineapple pizza popcorn pork powder raisins raspberries rice rolls salad salmon salsa
    salt sauce sausages seeds shampoo snacks soap soda soup spaghetti spinach sponges steak stock
    strawberries sunscreen syrup tape tea tissues tofu toothbrushes toothpaste tortillas towels tuna
    turkey vanilla vegetables veggies vinegar walnuts wine wipes wrap yeast zucchini
""")
_KINDS = words("""
    all aluminum and baby bag baking bar bell bin birthday black bottle box brown bunch can canned
    carton cat chili coconut cooking dark dish dishwasher dog dozen dried few finger free fresh
    frozen gallon garbage gluten greek green ground half hand hot ice icing jar kitchen laundry
    light litre liter mac maple new of olive pack packet pint plain pound purpose raising red self
    semi skim skimmed sliced sour soy sweet tin toilet trash unsalted up washing wheat white whole
""")
_GOOD_STEMS = frozenset(stems(" ".join(_GOODS)))
_KNOWN_STEMS = _GOOD_STEMS.union(stems(" ".join(_KINDS)))


def are_goods(text: str) -> bool:
    """Whether every item is clearly something to buy, unlike "time" or "to talk"."""
    things = [stems(thing) for thing in split_items(text)]
    return (
        bool(things)
        and all(thing and thing[-1] in _GOOD_STEMS for thing in things)
        and all(word in _KNOWN_STEMS or word.isdecimal() for thing in things for word in thing)
        and not re.search(r"(?i)\b(?:the|my)\b", text)  # those are in the house already
    )


def split_items(text: str, *, are_tasks: bool = False) -> list[str]:
    text = _JOINED.sub(lambda found: found[0].replace(" ", _KEPT_TOGETHER), " ".join(text.split()))
    parts = _corrected([part.strip() for part in _COMMA.split(text)])
    is_spelled_out = len(parts) > 1 and parts[-1].lower().startswith("and ")
    items: list[str] = []
    for part in (re.sub(r"(?i)^and ", "", part) for part in parts):
        sides = _AND.split(part)
        # "Call Mum and Dad" is one task, and "wash the car and mow the lawn" is two.
        is_one_task = are_tasks and len({" " in side for side in sides}) > 1
        items += [part] if is_spelled_out or is_one_task else sides
    things = (one for item in items for one in _staples(item))
    return list(filter(None, (_tidy(thing.replace(_KEPT_TOGETHER, " ")) for thing in things)))


def _corrected(parts: list[str]) -> list[str]:
    """Applies spoken corrections: "milk, no, oat milk" is only oat milk."""
    kept: list[str] = []
    for is_correction, run in groupby(parts, lambda part: bool(_CORRECTION.fullmatch(part))):
        if is_correction and kept:
            kept[-1:] = _AND.split(kept[-1])[:-1]
        else:
            kept += run
    return kept


def _staples(item: str) -> list[str]:
    is_run = set(item.lower().split(" ")) <= _STAPLES and item.lower() not in _ONE_THING
    return item.split() if is_run else [item]


def _tidy(item: str) -> str:
    return re.sub(r"(?i)^(?:(?:some|more|also) )+", "", item.strip(' .!?"“”'))
