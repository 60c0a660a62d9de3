"""The form in which transcripts are compared."""

import re


def plain_words(text: str) -> str:
    """Lower case, with no punctuation. Numbers stay as they were written."""
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower())))
