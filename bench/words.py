"""The forms in which transcripts are compared."""

import re

from common.speech.rewrite import for_the_ear

_CODE = re.compile(r"\d(?:[ ,-]*\d){2,}")


def plain_words(text: str) -> str:
    """Lower case, with no punctuation. Numbers stay as they were written."""
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower())))


def spoken_words(text: str) -> str:
    """With numbers in words. Three digits or more are taken to have been said one by one."""
    spaced = _CODE.sub(lambda code: ", ".join(re.findall(r"\d", code[0])), text)
    return plain_words(for_the_ear(spaced.lower()))
