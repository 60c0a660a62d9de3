"""The math skill does arithmetic, counts aloud, and tells simple facts about numbers."""

import math
import re
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from common.cards import EquationCard
from common.protocol import MAX_QUESTION
from services.brain.knowledge.calculator import Value, evaluate
from services.brain.language import grammar
from services.brain.language.arithmetic import NotASum, read_sum
from services.brain.language.grammar import ASKING, is_made_of, sentences, unwrap, words
from services.brain.language.lead_in import after_any_remark
from services.brain.language.normalise import normalise
from services.brain.language.numerals import NUMBER
from services.brain.language.wording import as_written, counted, decimal, mixed, rounded, sentence
from services.brain.skill import Action, BoundedInt, Cannot, Note, Result, Situation, Skill

_LONGEST = 4 * MAX_QUESTION  # the normal form spaces out signs, and spells out some
_FIGURES = 5
_MAX_COUNTED = 100  # steps, which take over a minute to say
_CURRENCIES = {"dollar": "$", "buck": "$", "quid": "£", "euro": "€"}
_SIGNS = {"plus": "+", "times": "×", "divided by": "÷", "minus": "−"}
_SHARE = sentences(
    rf"(?:what|which) percent(?:age)? of (?P<whole>{NUMBER}) is (?P<part>{NUMBER})",
    rf"(?:what is )?(?<![\d./])(?P<part2>{NUMBER})"
    rf" (?:is what|as a) percent(?:age)? of (?P<whole2>{NUMBER})",
    rf"what percent(?:age)? is (?P<part3>{NUMBER}) (?:out )?of (?P<whole3>{NUMBER})",
)


class Calculate(Action):
    """Work out a sum."""

    verb = "calculate"
    repeatable = True
    expression: Annotated[str, Field(max_length=_LONGEST, description="As in: (2 + 3) * sqrt(16)")]

    async def run(self, situation: Situation) -> Result:
        plain, _, form = normalise(self.expression).partition(" as a ")
        try:
            asked = read_sum(plain)
        except NotASum:
            raise Cannot("I couldn't make out that sum. Please say it another way.") from None
        value = evaluate(asked.tree)
        said = _said(value, plain, form)
        echo = asked.echo if len(asked.echo) <= 120 and asked.echo != said else ""
        return Result(
            sentence(f"{echo} is {said}" if echo else f"That's {said}"),
            note={"result": _carried(value, plain)},
            card=EquationCard(kind="sum", asked=_in_signs(echo), result=said),
        )


class AskForSum(Action):
    """Answers "help me with maths" by asking for the sum."""

    verb = "invite"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result("Of course. Tell me the sum, such as 7 times 8.")


class CountAloud(Action):
    """Counts from one number to another."""

    verb = "count"
    repeatable = True
    first: BoundedInt
    last: BoundedInt
    step: BoundedInt

    async def run(self, situation: Situation) -> Result:
        way = 1 if self.first <= self.last else -1
        numbers = range(self.first, self.last + way, self.step * way)
        if len(numbers[1:]) > _MAX_COUNTED:
            raise Cannot(f"That would take too long. I can count {_MAX_COUNTED} numbers at a time.")
        return Result(sentence(", ".join(f"{number:,}" for number in numbers)))


class TimesTable(Action):
    """Recites a times table."""

    verb = "table"
    repeatable = True
    number: BoundedInt

    async def run(self, situation: Situation) -> Result:
        rows = (f"{n} times {self.number} is {n * self.number:,}." for n in range(1, 13))
        return Result(" ".join(rows))


class Compare(Action):
    """Says which of two numbers or sums is bigger."""

    verb = "compare"
    repeatable = True
    first: str
    second: str
    smaller: bool

    async def run(self, situation: Situation) -> Result:
        left, right = read_sum(self.first), read_sum(self.second)
        gap = evaluate(left.tree).number - evaluate(right.tree).number
        one, other = left.echo or "the first", right.echo or "the second"
        if gap and (gap < 0) != self.smaller:
            one, other = other, one
        relation = "the same as" if not gap else "smaller than" if self.smaller else "bigger than"
        return Result(sentence(f"{one} is {relation} {other}"))


class Describe(Action):
    """Says if a number is odd, even or prime, what is next to it, or how many zeros it has."""

    verb = "describe"
    repeatable = True
    number: BoundedInt
    asked: str

    async def run(self, situation: Situation) -> Result:
        number = self.number
        if self.asked in ("after", "before"):
            other = number + (1 if self.asked == "after" else -1)
            return Result(sentence(f"the number {self.asked} {number:,} is {other:,}"))
        if self.asked == "zero":
            return Result(f"{number:,} has {counted(str(number).count('0'), 'zero')}.")
        if self.asked != "prime":
            return Result(f"{number:,} is {'odd' if number % 2 else 'even'}.")
        factor = next((n for n in range(2, math.isqrt(number) + 1) if number % n == 0), None)
        if factor:
            return Result(f"{number:,} is not prime. It's {factor:,} times {number // factor:,}.")
        return Result(f"{number:,} is {'prime' if number > 1 else 'not prime'}.")


class Round(Action):
    """Rounds a number to the nearest `step`."""

    verb = "round"
    repeatable = True
    number: str
    step: BoundedInt

    async def run(self, situation: Situation) -> Result:
        near = math.floor(Fraction(self.number) / self.step + Fraction(1, 2)) * self.step
        return Result(f"{as_written(self.number)} rounds to {near:,}.")


def _in_signs(echo: str) -> str:
    for word, sign in _SIGNS.items():
        echo = echo.replace(f" {word} ", f" {sign} ")
    return echo


def _carried(value: Value, asked: str) -> str:
    """Returns the result for a follow-up. An inexact one is kept as its sum, to avoid rounding."""
    if not value.exact:
        return f"( {asked} )"
    return str(value.number) if value.number >= 0 else f"( - {-value.number} )"


def _said(value: Value, asked: str, form: str) -> str:
    number = value.number
    if form.startswith("percent"):
        return f"{_said(Value(number * 100, value.exact), '', 'decimal')} percent"
    sign = next((sign for word, sign in _CURRENCIES.items() if word in asked), "")
    if sign and Fraction(1, 100) <= number < 10**12:
        cents = round(number * 100)
        amount = f"{sign}{cents // 100:,}.{cents % 100:02}".removesuffix(".00")
        return amount if cents == number * 100 else f"about {amount}"
    near = f"about {rounded(number, _FIGURES)}"
    if not value.exact:
        return near
    in_digits = decimal(number, places=10)
    in_fractions = form == "fraction" or (form != "decimal" and re.search(r"\d/\d", asked))
    can_be_said = 1 < number.denominator <= 1000 and abs(number) < 10**9
    if can_be_said and in_fractions:
        is_short = in_digits and number.denominator <= 10
        return f"{mixed(number)}, or {in_digits}" if is_short else mixed(number)
    if can_be_said and not in_digits and number.denominator <= 12 and form != "decimal":
        return f"{mixed(number)}, or {near}"
    return in_digits or near


_AROUND = ASKING | words("""
    = amount as calculate calculation come comes compute did end equal equals equation equivalent
    evaluate following make makes math maths much number numbers obtained problem question result
    solution solve then total value when with work
""")
_TASK = re.compile(r"\b(?:calculate|compute|solve|work out|evaluate)\b|=")
# Names and dates that are written like sums.
_NOT_SUMS = sentences(
    r"(?:9|7)(?:/| - )11|24(?:/| - )7|(50|20)(?:/| - )\1|9 - 5|[12]\d{3} - [12]\d{3}",
    r"(?:\d+ - ){2,}\d{4}|\d{3} - \d{4}|\d\d?/\d\d?/\d{4}",
)
_AREA = re.compile(
    rf"(?:area|many square (?:feet|met(?:er|re)s)) (?:(?:is|in|of|are|a|an) )+({NUMBER}) (?:by|x)"
    rf" ({NUMBER})(?: [a-z]+)?"
)
# Whisper makes many words of a quick "what's", and none of them changes a sum.
_MISHEARD_WHAT = re.compile(
    rf"^w[a-z]{{1,6}}(?: is)?(?= {NUMBER} (?:times|plus|minus|divided|percent of) )"
)
_RESULT = re.compile(r"\b(?:that|it|the (?:answer|result))\b")
_WANTS_HELP = re.compile(
    r"\b(?:help|assist\w*|solve|do|calculate)\b.*\b(?:maths?|arithmetic|sums?|calculations?"
    r"|equations?)\b"
)
_HELPING = _AROUND | words(
    "my some assist assistance arithmetic sum sums calculation calculations equations problems "
    "simple basic on able"
)

_N = r"\d{1,13}"
_PLURALS = "ones|twos|threes|fours|fives|sixes|sevens|eights|nines|tens|elevens|twelves"
_PLURAL = re.compile(rf"\b(?:{_PLURALS})\b")
_COUNT = re.compile(
    r"count(?:ing)?(?P<how>(?: (?:up|down|backwards?|out loud|with me"
    rf"|(?:from |to |until |till )?{_N}|(?:by|in) [1-9]\d{{0,5}}(?: s)?))+)"
)
_TABLE = re.compile(
    r"(?:(?:my|recite|teach me|the) )*(\d{1,3})(?: s)? (?:times?|x|multiplication) tables?"
)
_MORE = r"bigger|larger|greater|higher|more|biggest|largest|(?P<less>smaller|less|lower|smallest)"
_COMPARISONS = grammar.compile_each(
    rf"is (?P<first>.+?) (?:{_MORE}|the same)(?: or \w+)? (?:than|as) (?P<second>.+)",
    rf"(?:what|which)(?: number| 1| fraction)? is (?:the )?(?:{_MORE})(?: number)?"
    r" (?P<first>.+?) or (?P<second>.+)",
)
_FACTS = grammar.compile_each(
    r"is (?:the number )?(?P<number>\d{1,10}) (?:an? )?(?P<asked>odd|even|prime)(?: number)?"
    r"(?: or (?:an? )?(?:odd|even|not)(?: number)?)?",
    r"(?:what|which)(?: is the)?(?: next)?(?: number)?(?: is| comes| that comes)?"
    rf"(?: just| next)? (?P<asked>after|before) (?P<number>{_N})",
    rf"how many (?P<asked>zero)e?s (?:(?:are|there|in|does) )+(?P<number>{_N})(?: have)?",
)
_ROUND = re.compile(
    rf"(?:round )?({NUMBER}) (?:rounded )?to the nearest (?:(10{{1,9}})|whole)(?: number)?"
)
# Other ways to put a sum. One that comes with its answer is worked out, and so checked.
_REPHRASED = grammar.rewrites(
    (rf"how many ({NUMBER})(?: s)? (?:(?:are|there|in|into|go|make) )+({NUMBER})", r"\2 / \1"),
    (r"how many (?:eggs )?(?:is|in|are in) (\d\d?)", r"\1"),  # a dozen, or a half of one
    (rf"what (?:is|are) ({_N}) ({_N}) s", r"\1 times \2"),
    (rf"(?:is|does) ({NUMBER} \D+ {NUMBER})(?: equals?| equal to| make)? {NUMBER}", r"\1"),
)
_LONGEST_FACT = 80


def _about_numbers(request: str) -> Action | None:
    core = unwrap(request, ASKING - {"up", "i", "how"})
    if found := _COUNT.fullmatch(core):
        return _count(found["how"])
    if found := _TABLE.fullmatch(core):
        return TimesTable(number=int(found[1]))
    if found := _ROUND.fullmatch(core):
        return Round(number=found[1], step=int(found[2] or 1))
    for pattern in _COMPARISONS:
        found = pattern.fullmatch(request)
        if found and _is_a_sum(first := found["first"]) and _is_a_sum(second := found["second"]):
            return Compare(first=first, second=second, smaller=bool(found["less"]))
    for pattern in _FACTS:
        if found := pattern.fullmatch(request):
            return Describe(number=int(found["number"]), asked=found["asked"])
    for pattern, plain in _REPHRASED:
        if (found := pattern.fullmatch(request)) and _is_a_sum(found.expand(plain)):
            return Calculate(expression=found.expand(plain))
    return None


def _count(how: str) -> Action | None:
    said = {word: int(n) for word, n in re.findall(r"(from|to|til|by|in|)l? (\d+)", how)}
    step, is_down = said.get("by", said.get("in", 1)), bool(re.search("down|back", how))
    first, last = said.get("from", said.get("")), said.get("to", said.get("til"))
    if last is None and "" in said:
        return None
    if is_down and first is not None and last is not None:
        first, last = max(first, last), min(first, last)
    if first is None and is_down:
        first, last = (last, None) if last and last > 1 else (10 * step, last)
    if first is None:
        first = min(step, last) if last is not None else step
    if last is None:
        last = min(first, 1 if step == 1 else 0) if is_down else first + 9 * step
    return CountAloud(first=first, last=last, step=step)


def match(request: str) -> Action | None:
    if len(request) <= _LONGEST_FACT:
        in_digits = _PLURAL.sub(lambda word: f"{_PLURALS.split('|').index(word[0]) + 1} s", request)
        if action := _about_numbers(in_digits):
            return action
    is_about_taste = "like" in request.replace("would like", "")
    if _WANTS_HELP.search(request[:200]) and is_made_of(request, _HELPING) and not is_about_taste:
        return AskForSum()
    if not re.search(r"\d|\bpi\b", request) or len(request) > _LONGEST:
        return None
    request = _MISHEARD_WHAT.sub("what is", request)
    if area := _AREA.fullmatch(unwrap(request, _AROUND)):
        return Calculate(expression=f"{area[1]} times {area[2]}")
    if share := _SHARE.search(request):
        named = {name.rstrip("23"): text for name, text in share.groupdict().items() if text}
        if not unwrap(request.replace(share[0], ""), _AROUND):
            quotient = f"{named['part']} divided by {named['whole']}"
            return Calculate(expression=f"{quotient} as a percentage")
    core = unwrap(re.sub(r"\bhow many times\b", "", request).replace("total of", "sum of"), _AROUND)
    plain, _, form = core.partition(" as a ")
    if form not in ("", "fraction", "decimal", "percent", "percentage"):
        return None
    if not _TASK.search(request) and (
        _NOT_SUMS.fullmatch(plain) or _is_no_question(plain, form, request)
    ):
        return None
    return Calculate(expression=core) if _is_a_sum(plain) else None


def _is_no_question(plain: str, form: str, request: str) -> bool:
    """Whether it is only a number or a pair of numbers, as in an answer to the model."""
    if lone := re.fullmatch(
        rf"(?:(?:minus|-|add|subtract|take away|less|sum of) )?({NUMBER}|pie?)"
        r"(?: percent| dollars?| quid| euros?)?",
        plain,
    ):
        divides = "/" in lone[1] and Fraction(lone[1]) > 1 and request != plain
        return not (form or divides)
    has_other_words = re.search("[a-z]", plain.replace("and", ""))
    return " and " in plain and request == plain and not has_other_words


def _is_a_sum(plain: str) -> bool:
    try:
        read_sum(plain)
    except NotASum:
        return False
    except Cannot:
        pass  # the action says why
    return True


def follow_up(request: str, note: Note) -> Action | None:
    request = re.sub(r"^(?:what|how) about |^(?:what|how much) is ", "", request)
    result = str(note["result"])
    joined, named = _RESULT.subn(result, request, count=1)
    whole = joined if named else f"{result} {request}".strip()
    is_more = whole != result and len(whole) <= _LONGEST and _is_a_sum(whole.partition(" as a ")[0])
    return Calculate(expression=whole) if is_more else None


SKILL = Skill("math", after_any_remark(match), (Calculate,), "do sums", follow_up)
