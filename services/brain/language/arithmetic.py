"""Parses a sum, in normalised words or signs, into a tree with the usual precedence."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from services.brain.knowledge.calculator import Operation, Tree, Value
from services.brain.language.grammar import rewrites
from services.brain.language.numerals import NTH, NUMBER
from services.brain.language.wording import as_written
from services.brain.skill import Cannot

MAX_TOKENS = 200
_MAX_DEPTH = 40

_PHRASES = rewrites(
    (r" (?:dollars?|bucks?|quid|euros?)\b|\b(?:the|a|an) ", ""),
    (r"\b(?:open|left) (?:bracket|paren\w*)", "("),
    (r"\b(?:close|right) (?:bracket|paren\w*)", ")"),
    (r"\bsecond\b", "2nd"),
    # In 2^6/2 and 8/2/2 the strokes are divisions, and make no fraction.
    (r"(?<=\^ )\S+/\S+|\b\d[\d./]*(?= \^)|\b\d+(?:\.\d+/|/\d+[./]|/0+\b)\S*", None),
    (rf"(?:raised )?to (?:{NTH}(?: power)?|(?:power|exponent)(?: of)?(?: {NTH})?)", r"^ \1\2"),
    (r"raised to", "^"),
    (r"\b(?:square ?root|sqrt|root)(?: of)?", "root"),
    (r"\bcubed? root", "3rd root"),
    (r"\bsquare of", "square"),
    (r"\bcube of", "cube"),
    (r"\bfactorial of", "factorial"),
    (r"\babsolute value of|\babs\b", "size"),
    (r"\bpercent off(?: of)?", "percent off"),
    (r"\bpercent (?:tip|tax|gratuity|interest) (?:on|for|of)", "percent of"),
    (r"\b(?:multiplied (?:by|with)|multiply(?: by)?|times(?: by)?|time|x)\b", "*"),
    (
        r"\b(?:divided? (?:by|buy|into|between|among)|over|out of|shared (?:by|between)"
        r"|divide)\b",
        "/",
    ),
    (r"\b(?:plus|added to|add|and)\b", "+"),
    (r"\b(?:minus|take ?away|subtract|less|subtracted by)\b", "-"),
    (r"\b(?:lots|groups|sets) of\b", "*"),
    (r"\bmodulo\b", "mod"),
    (r"\b(?:double|twice)\b", "2 *"),
    (r"\btriple\b", "3 *"),
    (r"\bhalve\b", "1/2 of"),
    (r"\bdoubled\b", "* 2"),
    (r"\bhalved\b", "/ 2"),
    (r"\bpie\b", "pi"),
)
# Sentences that put the operation first, and the same sum with it between.
_WHOLE = rewrites(
    (r"(?:add(?: up| together)?|(?:sum|total) of) (.+?)(?: together| up)?", r"\1"),
    (r"(?:subtract|take(?: away)?|deduct|minus) (.+?) (?:away )?from (.+)", r"( \2 ) - ( \1 )"),
    (r"(.+?) (?:less than|subtracted from|taken from) (.+)", r"( \2 ) - ( \1 )"),
    (r"(.+?) more than (.+)", r"( \2 ) + ( \1 )"),
    (r"(?:multiply|times|product of) (.+?) (?:by|and|with|times) (.+)", r"( \1 ) * ( \2 )"),
    (
        r"(?:divide|split|share|quotient of) (.+?) (?:by|into|between|among|in|and) (.+)",
        r"( \1 ) / ( \2 )",
    ),
    (r"(.+?) (?:go(?:es)?|fits?) into (.+)", r"( \2 ) / ( \1 )"),
    (r"difference (?:between|of) (.+?) and (.+)", r"size ( ( \1 ) - ( \2 ) )"),
    (r"remainder (?:of|when) (.+?) (?:is )?divided by (.+)", r"( \1 ) mod ( \2 )"),
)
_SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "^": "to the power of"}
_SAID_BEFORE = {"square": "the square of", "cube": "the cube of", "root": "the square root of"}


class NotASum(Exception):
    """The text is not an arithmetic expression."""


@dataclass(frozen=True)
class Sum:
    """A parsed sum."""

    tree: Tree
    echo: str  # how to say it back; empty if it is long, or brackets would be lost on the ear


def read_sum(text: str) -> Sum:
    """Parses a sum. Raises `NotASum`, or `Cannot` if it is too long or too deep."""
    tokens = _tokens(text)
    if len(tokens) > MAX_TOKENS:
        is_a_sum = all(re.fullmatch(rf"{NUMBER}|\W", one) for one in tokens)
        raise Cannot("That sum is too long for me.") if is_a_sum else NotASum
    parser = _Parser(tokens)
    tree = parser.whole()
    return Sum(tree, "" if "(" in tokens or len(tokens) > 12 else " ".join(parser.echo))


def _tokens(text: str) -> list[str]:
    text = text.removeprefix("the ")
    if listed := re.fullmatch(rf"(average|mean|sum|total) of ((?:{NUMBER} )+)and ({NUMBER})", text):
        numbers = [*listed[2].split(), listed[3]]
        total = " + ".join(numbers)
        text = total if listed[1] in ("sum", "total") else f"( {total} ) / {len(numbers)}"
    text = re.sub(r"^add (.+?) to (?!the )", r"\1 + ", text)
    for pattern, plain in _WHOLE:
        if found := pattern.fullmatch(text):
            text = found.expand(plain)
            break
    for phrase, sign in _PHRASES:
        text = phrase.sub(_as_divisions if sign is None else sign, text)
    return re.sub(rf"\( ({NUMBER}(?: percent)?) \)", r"\1", " ".join(text.split())).split()


def _as_divisions(found: re.Match[str]) -> str:
    return found[0].replace("/", " / ")


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.echo: list[str] = []
        self._tokens = tokens[::-1]
        self._depth = 0

    def whole(self) -> Tree:
        tree = self._sum()
        if self._tokens:
            raise NotASum
        return tree

    def _take(self, *wanted: str, said: str | None = None) -> str:
        if not self._tokens or self._tokens[-1] not in wanted:
            return ""
        self.echo.append(said or _SIGNS.get(self._tokens[-1], self._tokens[-1]))
        return self._tokens.pop()

    def _sum(self) -> Tree:
        left = self._product()
        while sign := self._take("+", "-"):
            right, name = self._product(), _SIGNS[sign]
            if _is_percentage(right) and not _is_percentage(left):  # as on a calculator
                name = "increase" if sign == "+" else "decrease"
            left = Operation(name, (left, right))
        return left

    def _product(self) -> Tree:
        left = self._signed()
        while sign := self._take("*", "/", "mod") or ("*" if self._tokens[-1:] == ["("] else ""):
            left = Operation(_SIGNS.get(sign, sign), (left, self._signed()))
        return left

    def _signed(self) -> Tree:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise Cannot("That sum has too many layers for me.")
        tree = self._prefixed()
        self._depth -= 1
        return tree

    def _prefixed(self) -> Tree:
        if self._take("-"):
            return Operation("negative", (self._signed(),))
        if self._take("size", said="the absolute value of"):
            return Operation("size", (self._signed(),))
        if self._take("factorial", said="the factorial of"):
            return Operation("factorial", (self._signed(),))
        for word, said in _SAID_BEFORE.items():
            if self._take(word, said=said):
                degree, operand = Value(Fraction(3 if word == "cube" else 2)), self._signed()
                if word == "root":
                    return Operation("root", (degree, operand))
                return _raised(operand, degree)
        if self._tokens[-2:-1] == ["root"] and (nth := re.fullmatch(NTH, self._tokens[-1])):
            self.echo.append(f"the {'cube' if nth[1] == '3' else nth[0]} root of")
            del self._tokens[-2:]
            return Operation("root", (Value(Fraction(nth[1])), self._signed()))
        return self._power()

    def _power(self) -> Tree:
        is_a_part = bool(self._tokens) and bool(re.fullmatch(r"\d+/\d+|0\.\d+", self._tokens[-1]))
        tree = self._atom()
        while word := self._take("squared", "cubed", "factorial", "percent"):
            degree = {"squared": 2, "cubed": 3}.get(word)
            tree = _raised(tree, Value(Fraction(degree))) if degree else Operation(word, (tree,))
        if self._take("^"):
            return _raised(tree, self._signed())
        if (is_a_part or _is_percentage(tree)) and self._take("of"):
            return Operation("times", (tree, self._signed()))
        if _is_percentage(tree) and self._take("off"):
            return Operation("decrease", (self._signed(), tree))
        return tree

    def _atom(self) -> Tree:
        if self._take("pi"):
            return Value(Fraction(math.pi), exact=False)
        if self._take("("):
            tree = self._sum()
            if not self._take(")"):
                raise NotASum
            return tree
        if not self._tokens or not re.fullmatch(NUMBER, self._tokens[-1]):
            raise NotASum
        written = self._tokens.pop()
        self.echo.append(as_written(written))
        return Value(Fraction(written))


def _raised(base: Tree, exponent: Tree) -> Tree:
    return Operation("to the power of", (base, exponent))


def _is_percentage(tree: Tree) -> bool:
    return isinstance(tree, Operation) and tree.name == "percent"
