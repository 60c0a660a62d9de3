"""Checks that a tool call's arguments were said, and that nothing said was left out."""

import re
from collections.abc import Iterator, Mapping, Set
from typing import Any

from num2words import num2words

from services.brain.language.durations import extract_durations
from services.brain.language.grammar import ASKING, words
from services.brain.language.normalise import normalise
from services.brain.language.stems import stems
from services.brain.language.times import find_whens, read_when

_LONGEST_WITH_A_TIME = 60  # words
_SHORTEST_ROOT = 4  # letters that "bake" and "baking" must share, less the last
_MAX_WORDS = {"name": 3, "list": 3, "room": 4, "which": 5, "items": 6}  # in each, by argument
_LARGEST_SHARE = 0.7  # of a request, that one argument may be
# A model may put these between the words that it copies.
_GLUE = words("about and are at be by for in is it of on please sqrt that to with x +")
_NUMBERS_IN = {
    **{"1/2": "2", "1/4": "4", "1/3": "3", "percent": "100", "dozen": "12", "triple": "3"},
    **dict.fromkeys(("double", "twice", "halve", "couple", "pair", "squared", "both"), "2"),
    **{num2words(number): str(number) for number in range(2, 13)},  # as in "six sevens"
}
_FILLER = set(stems(" ".join(ASKING))) | words("""
    ahead as at cheer go good he her him his in love mate on or quick right she so thank their them
    then they too well with yeah

    beep bung buzz chuck grab jot nudge ping pop ran run shout shove sling stick whack write yell
""")
_LIST = re.compile(r"\b(?:the|my|our) (to do|\w+) list\b")
_TAKES_BACK = re.compile(r"\b(?:not|never|no|nobody|neither|instead|unless|if|except|but)\b")


class Grounding:
    """Compares a tool call's arguments with the words of the request."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._normal = normalise(text)
        self._stems = set(stems(text))
        self._numbers = {_NUMBERS_IN[one] for one in self._stems & _NUMBERS_IN.keys()}

    def parsed(self, name: str) -> Any:
        """Returns the duration, time or list name, which code reads better than a model."""
        if name == "list":
            return found[1] if (found := _LIST.search(self._normal)) else None
        if name == "seconds":
            lengths = set(extract_durations(self._normal)[1])
            return lengths.pop() if len(lengths) == 1 else None
        if name == "when" and len(self._normal.split()) <= _LONGEST_WITH_A_TIME:
            phrase = " ".join(find_whens(self._normal)[0])
            return phrase if read_when(phrase) else None
        return None

    def may_fill(self, name: str) -> bool:
        """Whether this argument is left to the model, and is not parsed by code."""
        return name != "list" and self.parsed(name) is None

    def takes_too_much(self, value: Any) -> bool:
        """Whether an argument includes most of the request, or its time."""
        taken = list(_stems_of(value))
        has_a_time = isinstance(value, str) and Grounding(value).parsed("when")
        return bool(has_a_time) or len(taken) > max(_LARGEST_SHARE * len(self._stems), 2)

    def contains(self, name: str, value: Any) -> bool:
        """Whether each word and number of an argument was said."""
        if name == "seconds" and (lengths := extract_durations(self._normal)[1]):
            return value in lengths
        if name == "when" and (phrase := self.parsed(name)):
            return read_when(normalise(str(value))) == read_when(phrase)
        if name == "name" and isinstance(value, str) and extract_durations(normalise(value))[1]:
            return False
        if name == "place" and not self._names_a_place(str(value)):
            return False
        parts = value if isinstance(value, list) else [value]
        sizes = [len(stems(one)) for one in parts if isinstance(one, str) and one]
        if not all(0 < size <= _MAX_WORDS.get(name, size) for size in sizes):
            return False
        return all(self._has(stem) for stem in _stems_of(value) if stem not in _GLUE)

    def unused_stems(self, arguments: Mapping[str, Any], wording: Set[str]) -> set[str]:
        """Returns the stems that are not in an argument, the tool's `wording`, or filler."""
        rest = self._normal
        if "seconds" in arguments and self.parsed("seconds") is not None:
            rest = re.sub(r"§\d+", "", extract_durations(rest)[0])
        if "when" in arguments and self.parsed("when"):
            rest = find_whens(rest)[1]
        used = set(_stems_of(list(arguments.values())))
        against = set(_TAKES_BACK.findall(rest)) - used
        return set(stems(rest)) - used - wording - _FILLER | against

    def is_number_or_name(self, stem: str) -> bool:
        """Whether the stem is a number or a name, which would change a question's answer."""
        names = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", self._text)
        return (stem[0].isdigit() and stem != "1") or stem in stems(" ".join(names))

    def _names_a_place(self, words: str) -> bool:
        """Whether the words were said as a place. A small model takes any noun for one."""
        if self._text.islower():  # then nothing tells a name from a noun
            return True
        capitalised = stems(" ".join(re.findall(r"\b[A-Z]\w+", self._text)))
        as_a_place = rf"\b(?:in|at|for) (?:the )?{re.escape(normalise(words))}"
        return bool(re.search(as_a_place, self._normal) or set(stems(words)) & set(capitalised))

    def _has(self, stem: str) -> bool:
        if not stem.isalpha():
            parts = re.split("/", stem)  # a quotient is written as a fraction is
            return stem in self._stems or set(parts) <= self._stems | self._numbers
        root = stem[: max(_SHORTEST_ROOT, len(stem) - 3)]
        return stem in self._stems or (
            len(stem) >= _SHORTEST_ROOT and any(one.startswith(root) for one in self._stems)
        )


def _stems_of(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for one in value.values() if isinstance(value, dict) else value:
            yield from _stems_of(one)
    elif isinstance(value, float):
        yield from stems(f"{value:g}")
    elif value is not None and not isinstance(value, bool):
        yield from stems(str(value))
