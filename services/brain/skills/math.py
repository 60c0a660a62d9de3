"""Arithmetic."""

import re
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from common.cards import EquationCard
from common.protocol import MAX_QUESTION
from services.brain.knowledge.sums import Value, evaluate
from services.brain.language.arithmetic import NotASum, read_sum
from services.brain.language.grammar import ASKING, is_made_of, sentences, unwrap, words
from services.brain.language.lead_in import after_any_remark
from services.brain.language.normalise import normalise
from services.brain.language.numerals import NUMBER
from services.brain.language.wording import decimal, mixed, rounded, sentence
from services.brain.skill import Action, Cannot, Note, Result, Situation, Skill

_LONGEST = 4 * MAX_QUESTION  # the normal form spaces out signs, and spells out some
_FIGURES = 5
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
        echo = asked.echo if len(asked.echo) <= 120 else ""
        return Result(
            sentence(f"{echo} is {said}" if echo else f"That's {said}"),
            note={"result": _carried(value, plain)},
            card=EquationCard(kind="sum", asked=_in_signs(echo), result=said),
        )


class Invite(Action):
    verb = "invite"
    repeatable = True

    async def run(self, situation: Situation) -> Result:
        return Result("Of course. Tell me the sum, such as 7 times 8.")


def _in_signs(echo: str) -> str:
    for word, sign in _SIGNS.items():
        echo = echo.replace(f" {word} ", f" {sign} ")
    return echo


def _carried(value: Value, asked: str) -> str:
    """What is not exact is worked out afresh, so that its rounding does not build up."""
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


def match(request: str) -> Action | None:
    is_about_taste = "like" in request.replace("would like", "")
    if _WANTS_HELP.search(request[:200]) and is_made_of(request, _HELPING) and not is_about_taste:
        return Invite()
    if not re.search(r"\d|\bpi\b", request) or len(request) > _LONGEST:
        return None
    request = _MISHEARD_WHAT.sub("what is", request)
    if area := _AREA.fullmatch(unwrap(request, _AROUND)):
        return Calculate(expression=f"{area[1]} times {area[2]}")
    if share := _SHARE.search(request):
        named = {name.rstrip("23"): text for name, text in share.groupdict().items() if text}
        if not unwrap(request.replace(share[0], ""), _AROUND):
            return Calculate(
                expression=f"{named['part']} divided by {named['whole']} as a percentage"
            )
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
    """A number by itself, or two that are only listed, as in an answer to the model."""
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
