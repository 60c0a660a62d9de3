"""Normalises transcripts, so that they can be compared."""

import re

from common.lang.en.rewrite import to_spoken


def plain_words(text: str) -> str:
    """Lower case, with no punctuation. Numbers stay as they were written."""
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower())))


def spoken_words(text: str) -> str:
    """As it is said, so that "5 min." and "five minutes" are the same."""
    # In lower case first, or a prompt in capitals would be read as letters and Roman numerals.
    return plain_words(to_spoken(text.lower()))
