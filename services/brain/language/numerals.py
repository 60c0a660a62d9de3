"""Rewrites number words as digits: "21", "21st", "1.5", and "5/2" for two and a half."""

import re
from fractions import Fraction

from num2words import num2words

NUMBER = r"(?:\d+/0*[1-9]\d*|\d+(?:\.\d+)?)"
NTH = r"(\d+)(?:st|nd|rd|th)"

_SCALES = {num2words(10**power).split()[1]: 10**power for power in (2, 3, 6, 9, 12, 15)}
_CARDINALS = {num2words(n): n for n in (*range(20), *range(20, 100, 10))} | {"nought": 0} | _SCALES
_ORDINALS = {num2words(n, to="ordinal").split()[-1]: n for n in _CARDINALS.values()}
_PARTS = {f"{word}s": n for word, n in _ORDINALS.items() if n > 2} | {"halves": 2, "quarters": 4}
_DIGITS = {word: str(n) for word, n in _CARDINALS.items() if n < 10} | {"oh": "0"}
_MULTIPLES = _SCALES | {"dozen": 12}
_BEFORE_AN_ORDINAL = re.compile(r"the|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*")

_Found = tuple[int, int]  # a value, and where the words after it start


def to_digits(words: list[str]) -> str:
    """Joins the words, with numbers as digits. A comma separates two numbers, and is kept."""
    text = " ".join(_Scanner(words).scan())
    text = re.sub(r"\b(?:a )?couple(?: of)?\b", "2", text)
    text = re.sub(r"(?<=\d) (?:oh|o) (?=\d\b)", " 0", text)
    text = re.sub(rf"(?<![\d./])(\d+) (?:([2-9]0) )?({'|'.join(_PARTS)})\b", _parts, text)
    text = re.sub(r"(?<![\w./])(?:1|an?) (?!1st|2nd)([1-9]\d*)(?:st|nd|rd|th)\b", r"1/\1", text)
    text = re.sub(r"(?<![\w./])(?:(?:1|a) )?half\b", "1/2", text)
    text = re.sub(
        r"(?<![\w./])(?:(?:1|a) quarter\b|quarter(?= (?:of|cup|mile|pound)))", "1/4", text
    )
    text = re.sub(r"(?<![\d./])(\d+) (?:and )?(\d+)/(0*[1-9]\d*)(?![\d./])", _mixed, text)
    text = re.sub(r"(?<![\d./])(\d+/0*[1-9]\d*) (10{2,})\b", _part_of_a_scale, text)
    return re.sub(rf"(?<![\w./])({NUMBER}|a) (?:a )?({'|'.join(_MULTIPLES)})\b", _multiple, text)


class _Scanner:
    def __init__(self, words: list[str]) -> None:
        self._words = words

    def scan(self) -> list[str]:
        scanned, at = [], 0
        while at < len(self._words):
            token, end = self._words[at], at + 1
            if whole := self._whole(at):
                token, end = str(whole[0]), whole[1]
                if self._is_ordinal(end - 1):
                    token = num2words(whole[0], to="ordinal_num")
            if token == "point" and (decimals := self._decimals(at)):
                token, end = f"0.{decimals[0]}", decimals[1]
            elif token.isdecimal() and (decimals := self._decimals(end)):
                token, end = f"{token}.{decimals[0]}", decimals[1]
            scanned.append(token)
            at = end
        return scanned

    def _word(self, at: int) -> str:
        return self._words[at] if 0 <= at < len(self._words) else ""

    def _is_ordinal(self, at: int) -> bool:
        """ "A thirty second timer" has a unit, and "the twenty second of May" an ordinal."""
        if self._word(at) != "second":
            return self._word(at) in _ORDINALS
        follows_a_number = self._word(at - 1) in _CARDINALS or self._word(at - 1) == "and"
        dated = (
            _BEFORE_AN_ORDINAL.fullmatch(self._word(at - 2)) and not self._word(at + 1).isalpha()
        )
        return follows_a_number and bool(dated or self._word(at + 1) in ("of", "power", "psalm"))

    def _value(self, at: int) -> int:
        """Returns the word's value, or -1 if it is not a number."""
        return (_ORDINALS if self._is_ordinal(at) else _CARDINALS).get(self._word(at), -1)

    def _next_value(self, at: int) -> int:
        """Like `_value`, but -1 after an ordinal, which ends its number."""
        return -1 if self._is_ordinal(at - 1) else self._value(at)

    def _below_100(self, at: int) -> _Found | None:
        value = self._value(at)
        if value >= 20 and value < 100 and 0 < self._next_value(at + 1) < 10:
            return value + self._value(at + 1), at + 2
        return (value, at + 1) if 0 <= value < 100 else None

    def _group(self, at: int) -> _Found | None:
        """Reads a number that may come before a word such as "thousand"."""
        found = self._below_100(at)
        if self._word(at) == "a" and self._word(at + 1) in _SCALES:
            found = 1, at + 1
        if not found or not found[0] or self._next_value(found[1]) != 100:
            return found
        value, at = found[0] * 100, found[1] + 1
        rest = None if self._is_ordinal(at - 1) else self._below_100(at + (self._word(at) == "and"))
        if rest and rest[0] and self._value(rest[1]) != 100 and self._word(rest[1]) not in _PARTS:
            return value + rest[0], rest[1]
        return value, at

    def _whole(self, at: int) -> _Found | None:
        total, end, ceiling = 0, None, float("inf")
        while group := self._group(at):
            value, after = group
            scale = self._next_value(after) if self._next_value(after) > 100 else 1
            if end and (not 0 < value * scale < ceiling or self._word(after) in _PARTS):
                break
            total, end, ceiling = total + value * scale, after + (scale > 1), scale
            if scale == 1 or self._is_ordinal(after):
                break
            at = end + (self._word(end) in ("and", ","))
        return (total, end) if end else None

    def _decimals(self, at: int) -> tuple[str, int] | None:
        if self._word(at) != "point":
            return None
        end = at + 1
        while self._word(end) in _DIGITS:
            end += 1
        if end > at + 1:
            return "".join(_DIGITS[word] for word in self._words[at + 1 : end]), end
        if self._word(end).isdecimal():
            return self._word(end), end + 1
        tens = self._below_100(end)
        return (str(tens[0]), tens[1]) if tens else None


def _parts(found: re.Match[str]) -> str:
    return f"{found[1]}/{int(found[2] or 0) + _PARTS[found[3]]}"


def _mixed(found: re.Match[str]) -> str:
    whole, above, below = map(int, found.groups())
    return f"{whole * below + above}/{below}" if above < below else found[0]


def _part_of_a_scale(found: re.Match[str]) -> str:
    return str(Fraction(found[1]) * int(found[2]))


def _multiple(found: re.Match[str]) -> str:
    return str(Fraction(1 if found[1] == "a" else found[1]) * _MULTIPLES[found[2]])
