"""Rules for whole numbers, decimals, ordinals, fractions, years and arithmetic signs."""

import re

from num2words import num2words

from common.lang.en.verbalize.rule import any_of, rule

# It never starts inside a run of digits, which also keeps every search linear.
DECIMAL = r"(?<![\d.])(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<!\w)\.\d+)"
FRACTION = r"(?<![\d/.,])(?:\d{1,9}(?: and | |-))?\d{1,9} ?/ ?\d{1,9}(?![\d/]|\.\d)"

_MOST_DIGITS = 36  # the decillions
_MOST_UNGROUPED = 9  # a longer run with no commas is a code
_PARTS = {2: ("half", "halves"), 4: ("quarter", "quarters")}
_SIGNS = {
    "+": "plus",
    "×": "times",
    "÷": "divided by",
    "=": "equals",
    "≈": "is about",
    "≠": "is not",
    "≤": "is at most",
    "≥": "is at least",
    "±": "plus or minus",
    "√": "the square root of",
    "π": "pi",
    "∞": "infinity",
    "%": "percent",
    "&": "and",
    "@": "at",
    "→": "to",
}
_COUNTED = re.compile(r" (?:people|men|women|children|feet|(?!(?:wa|ha|i|a|it|thi)s\b)[a-z]+s)\b")
_DATED = re.compile(r"\b(?:in|since|year|until|by|from) $", re.IGNORECASE)


def digits(written: str) -> str:
    return " ".join(num2words(int(digit)) for digit in written if digit.isdecimal())


def cardinal(written: str | int) -> str:
    whole, _, decimals = str(written).partition(".")
    bare = whole.replace(",", "")
    if not bare or len(bare) > _MOST_DIGITS or (len(bare) > 1 and bare.startswith("0")):
        words = digits(bare)
    else:
        words = num2words(int(bare)).replace(",", "")
    return f"{words} point {digits(decimals)}".lstrip() if decimals else words


def ordinal(number: str | int) -> str:
    return str(num2words(int(number), to="ordinal")).replace(",", "")


def year(written: str) -> str:
    if written.startswith("0"):
        return digits(written).replace("zero", "oh")
    spoken = num2words(int(written), to="year")
    return str(spoken).replace("oh-", "oh ").replace("thousand and", "thousand")


def fraction(written: str) -> str:
    *whole, above, below = map(int, re.findall(r"\d+", written))
    if below < 2:
        part = f"{cardinal(above)} over {cardinal(below)}"
    else:
        name = ordinal(below).removeprefix("one ") if below in (100, 1000) else ordinal(below)
        one, many = _PARTS.get(below, (name, f"{name}s"))
        article = "an" if one.startswith("e") else "a"
        part = f"{article if whole else 'one'} {one}" if above == 1 else f"{cardinal(above)} {many}"
    return f"{cardinal(whole[0])} and {part}" if whole else part


def _slashed(found: re.Match[str]) -> str:
    if found[0] in ("9/11", "24/7", "50/50", "20/20"):
        return found[0].replace("/", " ")
    return fraction(found[1])


def _decade(found: re.Match[str]) -> str:
    return re.sub("ys$", "ies", f"{year(found[1])}s")


def _year_or_count(found: re.Match[str]) -> str:
    before = found.string[max(0, found.start() - 7) : found.start()]
    counts = _COUNTED.match(found.string, found.end()) and not _DATED.search(before)
    return cardinal(found[0]) if counts else year(found[0])


def _number(found: re.Match[str]) -> str:
    is_code = found[0].isdecimal() and len(found[0]) > _MOST_UNGROUPED
    return digits(found[0]) if is_code else cardinal(found[0])


TELEPHONES = (
    rule(
        r"(?<![\w.,-])(?:1-)?(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}\b|\b\d-\d-\d\b(?![ -]*[=\d])",
        lambda found: ", ".join(map(digits, re.findall(r"\d{2,}|\d(?:-\d\b)*", found[0]))),
    ),
    rule(
        r"\b(call|dial|ring|phone|(?:emergency|phone) number(?: is|,)?)"
        r"( \d{2,5}(?:[ -]\d{2,6}){0,4}(?: or \d{3})?)(?![,.:]?\d| (?:times|people|friends))",
        lambda found: found[1] + re.sub(r"-?\d+", lambda run: f" {digits(run[0])}", found[2]),
        re.IGNORECASE,
    ),
)

SIGNS = (
    rule(r"(?<=[\d)]) ?[-–] ?(?=[\d(][^=a-z]{0,40}(?:=|equals))", " minus "),
    rule(r"(?<=\d) ?− ?(?=\d)|(?<=\d) - (?=\d[\d,.]{0,20} is\b)", " minus "),
    rule(r"(?<![\w)%°.])[-−–](?=[$£€]?\.?\d)", "minus "),
    rule(r"(?<=\d) ?x ?(?=\d)", " times "),
    rule(r"(?<=[\w)]) ?\^ ?2\b(?!\.\d)", " squared"),
    rule(r"(?<=[\w)]) ?\^ ?3\b(?!\.\d)", " cubed"),
    rule(r"(?<=[\w)]) ?\^ ?", " to the power of "),
    rule(r"(?<=\d) / (?=\d)", " divided by "),
    rule(r"(?<=\w) ?< ?(?=\d)", " is less than "),
    rule(r"(?<=\w) ?> ?(?=\d)", " is more than "),
    rule(r"(?:#|\bNo\. ?)(?=\d)", "number "),
)

RULES = (
    rule(rf"({FRACTION})(?:th|rd)?s?(?![a-z])", _slashed, re.IGNORECASE),
    rule(
        r"(?<![\d,])(\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:st|nd|rd|th)\b",
        lambda found: ordinal(found[1].replace(",", "")),
        re.IGNORECASE,
    ),
    rule(r"['’]?\b((?:1\d|20)?\d0)['’]?s\b", _decade),
    rule(r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])-?(?=\d)", " "),
    rule(r"(?<![\d.])(?<!\d,)(?:1[1-9]|20)\d\d(?![.,]?\d|%)", _year_or_count),
    rule(r"(?<=\d):(?=\d)", " to "),
    rule(r"(?<!\d)\d+(?:\.\d+){2,}", lambda found: found[0].replace(".", " point ")),
    rule(DECIMAL, _number),
    rule(r"\d+", lambda found: f" {cardinal(found[0])}"),
    rule(any_of(_SIGNS), lambda found: f" {_SIGNS[found[0]]} "),
)
