"""The chance skill flips coins, rolls dice, and picks numbers or options at random."""

import re
from random import SystemRandom

from services.brain import skill
from services.brain.language.grammar import ASKING, is_made_of, sentences, take, words
from services.brain.language.wording import in_second_person, listed, sentence
from services.brain.skill import Action, BoundedInt, Cannot, Result, Situation, Skill, SpokenRequest

_MAX_AT_ONCE = 20
_RANDOM = SystemRandom()


class Coin(Action):
    """Flip coins."""

    verb = "coin"
    asks_first = "as a question"
    count: BoundedInt = 1

    async def run(self, situation: Situation) -> Result:
        sides = [_RANDOM.choice(("heads", "tails")) for _ in _each(self.count, "coins")]
        return _result(self, f"It's {listed(sides)}")


class Dice(Action):
    """Roll dice."""

    verb = "dice"
    asks_first = "as a question"
    count: BoundedInt = 1
    sides: BoundedInt = 6

    async def run(self, situation: Situation) -> Result:
        if self.sides < 2:
            raise Cannot("A die needs at least 2 sides.")
        rolls = [_RANDOM.randint(1, self.sides) for _ in _each(self.count, "dice")]
        total = f". That makes {sum(rolls):,}" if len(rolls) > 1 else ""
        return _result(self, f"I rolled {listed([f'{roll:,}' for roll in rolls])}{total}")


class Number(Action):
    """Pick a random whole number."""

    verb = "number"
    asks_first = "as a question"
    low: BoundedInt = 1
    high: BoundedInt = 10

    async def run(self, situation: Situation) -> Result:
        return _result(self, f"I pick {_RANDOM.randint(*sorted((self.low, self.high))):,}")


class Choose(Action):
    """Picks one of the options at random."""

    verb = "choose"
    options: list[str]

    async def run(self, situation: Situation) -> Result:
        chosen = _RANDOM.choice(self.options)
        said = "myself" if chosen.lower() == "you" else in_second_person(chosen)
        return _result(self, f"At random, I pick {said}")


def _each(count: int, things: str) -> range:
    if not 1 <= count <= _MAX_AT_ONCE:
        raise Cannot(f"I can throw from 1 to {_MAX_AT_ONCE} {things} at a time.")
    return range(count)


def _result(action: Action, said: str) -> Result:
    return Result(sentence(said), note={"verb": action.verb, "args": action.model_dump()})


_N = r"\d{1,14}"
_DESCRIBING = """
    a an another big digital double faced fair good imaginary little lucky me more my new normal of
    old pair quick random regular set side sided single some standard that the these this those up
    us virtual your
"""
_KIND = rf"(?:(?:{'|'.join(_DESCRIBING.split())}|{_N}) ){{0,6}}"
_TO_BE = r"(?:(?:(?:needs? |should |must )?(?:to )?be|is|gets|a|for a) )?"
_COIN = sentences(
    rf"\b(?:flip|filp|toss|throw|spin)(?:p?ing)? {_KIND}(?:coins?|penny|dime|nickel|quarter|1/4)\b",
    rf"\bcoins? (?:{_TO_BE}|(?:and|then|to) )(?:flip|toss)",
    r"\b(?:flip|toss|coin)\b.{0,40}\b(?:heads|tails)\b|\b(?:heads|tails)\b.{0,40}\b(?:flip|coin)\b",
    r"\b(?:heads or tails|tails or heads|flip for it|(?:flip|toss) of (?:a|the) coin)\b",
    r"\bcoin (?:will )?lands? on\b",
)
_DICE = sentences(
    rf"\b(?:roll|role|throw|toss|shoot|cast|shake)(?:ing|s)? {_KIND}(?:dices?|die|d {_N})\b",
    rf"\b(?:dice|die|d {_N}) {_TO_BE}(?:roll|throw|toss)",
    r"\b(?:an?|the|some|virtual|sided|\d+) (?:dice|die) (?:and|to) roll\b",
)
# These ask about chance, or tell of it, and ask for none.
_NO_THROW = sentences(
    r"\b(?:why|odds|chances?|probability|likel\w+|history|mean\w*|rules?|invented|song|called)\b",
    r"\b(?:never|do not|won|lost|(?:who|where|when) did|what is an?)\b",
    r"\bhow (?:do|does|to|can|many|often|high)\b",
)
_SOUNDS_LIKE = {"to": 2, "too": 2, "for": 4, "ate": 8}
_MISHEARD_COUNT = re.compile(
    rf"\b(roll|role|throw|toss|flip) ({'|'.join(_SOUNDS_LIKE)})(?= dice| coins| {_N} sided)"
)
_SIDES = re.compile(rf"\b{_N} (?:sided?|sides|faces|faced)\b|(?<=\bd ){_N}\b")
_RANGE = re.compile(
    rf"\b(?:(?:between |from )?((?:minus |- )?{_N}) (?:and|to|through|-)|up to)"
    rf" ((?:minus )?{_N})(?![\d./])"
)
_PICKS = re.compile(r"\b(?:pick|choose|select|generate|random|(?:give me|say|think of) a number)\b")
_PICKING = (ASKING - {"how"}) | words("choose generate lucky number pick random select whole")
_AGAIN = re.compile(
    r"(?:(?:do|roll|flip|toss|pick|choose|throw) (?:it |them )?)?(?:again|another(?: 1)?|1 more)"
)
_CHOICE = re.compile(
    r"(?i)(?:(?:you |randomly |help (?:me|us) )?(?:pick|choose)(?: one| an? \w+(?=[,:.]| between))?"
    r"(?: for (?:me|us)| at random)?(?P<among> between| from| out of)?"
    r"|(?:(?:pick|choose|decide) )?who(?: goes| should go| gets to go|'s going) first[,:?])"
    r"[,:.]? (?P<options>.{3,200})"
)
# These ask for a judgement, or are no options at all.
_NO_OPTION = re.compile(
    r"(?i)^(?:up|out|on|in|the \w+(?:er|est))\b|[.?!:] "
    r"|\b(?:which|what|who|is|one|best|right|correct|something|not|heads|tails|number|tell)\b"
)


def hear(heard: SpokenRequest) -> Action | None:
    """Matches a choice among options, which keep their capitals since they may be names."""
    if re.fullmatch(r"(?:play )?rock paper scissors(?: shoot| with me)?", heard.request):
        return Choose(options=["rock", "paper", "scissors"])
    said = re.sub(r"^(.{3,60})[,?.] [Yy]ou (pick|choose)$", r"\2 \1", heard.words)
    if not (found := _CHOICE.fullmatch(said)):
        return None
    joint = "and" if found["among"] and " or " not in found["options"] else "or"
    options = re.split(rf",? {joint} |, ", found["options"])
    if f" {joint} " not in found["options"]:
        return None
    if joint == "and" and (limits := _RANGE.search(heard.request)) and len(options) == 2:
        return _pick(f"pick a number {limits[0]}")
    are_plain = all(len(one.split()) <= 3 and not _NO_OPTION.search(one) for one in options)
    return Choose(options=options) if are_plain else None


def match(request: str) -> Action | None:
    request = _MISHEARD_COUNT.sub(lambda found: f"{found[1]} {_SOUNDS_LIKE[found[2]]}", request)
    coin = _COIN.search(request)
    if not (coin or _DICE.search(request)):
        return _pick(request)
    if _NO_THROW.search(request):
        return None
    sides, rest = take(_SIDES, request)
    if coin:
        return Coin(count=_count(rest))
    return Dice(count=_count(rest), sides=int(sides.split()[0]) if sides else 6)


def _count(request: str) -> int:
    things = re.search(rf"\b({_N}) (?:[a-z]+ )?(?:coins?|dices?|die|d)\b", request)
    times = re.search(rf"\b({_N}) times\b", request)
    each = int(things[1]) if things else 2 if "pair" in request else 1
    return min(each * (int(times[1]) if times else 2 if "twice" in request else 1), 10**14)


def _pick(request: str) -> Action | None:
    limits, rest = take(_RANGE, request)
    asks = _PICKS.search(rest) and "number" in rest.split() and "what is a" not in rest
    if not asks or not is_made_of(rest, _PICKING):
        return None
    if not (found := _RANGE.fullmatch(limits)):
        return Number()
    low, high = (int(re.sub("minus |- ", "-", limit or "1")) for limit in found.groups())
    return Number(low=low, high=high)


def follow_up(request: str, note: skill.Note) -> Action | None:
    earlier = next(action for action in _ACTIONS if action.verb == note["verb"])
    return earlier.model_validate(note["args"]) if _AGAIN.fullmatch(request) else None


_TOOLS: tuple[type[Action], ...] = (Coin, Dice, Number)
_ACTIONS: tuple[type[Action], ...] = (*_TOOLS, Choose)
SKILL = Skill("chance", match, _TOOLS, "flip a coin or roll dice", follow_up, hear=hear)
