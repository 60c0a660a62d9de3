"""Normalises transcripts, so that they can be compared."""

import re

from num2words import num2words

from common.lang.en.rewrite import for_the_ear


def plain_words(text: str) -> str:
    """Lower case, with no punctuation. Numbers stay as they were written."""
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower())))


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


def spoken_words(text: str) -> str:
    """As it is said, so that "5 min." and "five minutes" are the same."""
    # In lower case first, or a prompt in capitals would be read as letters and Roman numerals.
    return plain_words(for_the_ear(text.lower()))
