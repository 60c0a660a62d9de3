"""Reduces words to stems, so that a singular matches its plural."""

import re
import unicodedata

from services.brain.language.normalise import normal_words

_EMPTY = frozenset(("a", "an", "the", "some", "my", "our"))
_WORD = re.compile(r"\d+(?:[./]\d+)+|[^\W_]+|[+]|-(?= \d)")
_ENDINGS = ((r"(?<=..)ies$|(?<=..)ie$", "y"), (r"(?<=[sxo])es$|(?<=[cs]h)es$|(?<=.[^s])s$", ""))


def stems(text: str) -> list[str]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", normal_words(text)))
    return [_stem(word) for word in _WORD.findall(plain) if word not in _EMPTY]


def _stem(word: str) -> str:
    for ending, plain in _ENDINGS:
        word = re.sub(ending, plain, word)
    return re.sub(r"(?<=[sxo])e$|(?<=[cs]h)e$", "", word)  # as "shoes" has lost its own
