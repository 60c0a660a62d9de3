"""Normalises the numbers in a transcript to single digits, for scoring it."""

import re

from num2words import num2words

from inglenook.eval.words import plain_words

_DIGITS = {"oh": "0"} | {
    plain_words(num2words(number, to=form)): str(number)
    for number in range(100)
    for form in ("cardinal", "ordinal")
}
_NUMBER = re.compile(rf"\b(?:{'|'.join(sorted(_DIGITS, key=len, reverse=True))})\b")


def words_and_digits(text: str) -> str:
    """Each digit is a word, so that "nine eighty nine", "9-89" and "989" are the same."""
    written = _NUMBER.sub(lambda said: _DIGITS[said[0]], plain_words(text.replace("%", " percent")))
    return " ".join(re.findall(r"\d|[^\d ]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", written)))
