"""The one form in which skills see a request, however it was said, transcribed or typed."""

import re

_CONTRACTIONS = {
    "what's": "what is",
    "whats": "what is",
    "it's": "it is",
    "let's": "let us",
    "i'd": "i would",
    "today's": "todays",
}
_WORD = re.compile(r"\w+(?:['.:/,]\w+)*")
_HESITATION = re.compile(r"u+[hm]+|e+r+m*|h?m+")
_OPENING = re.compile(
    r"(?:(?:hey|hi|hello|ok|okay|so|and|well|oh|now|inglenook|excuse me|please"
    r"|(?:can|could|would|will) (?:you|we)|let us) )*"
)
_CLOSING = re.compile(r"(?: (?:please|thanks|thank you|inglenook|for me)){1,3}$")


def normalise(text: str) -> str:
    """Lower case, with no punctuation between words, no hesitations and no courtesies."""
    words = _WORD.findall(text.lower().replace("’", "'"))
    plain = " ".join(_CONTRACTIONS.get(w, w) for w in words if not _HESITATION.fullmatch(w))
    return _CLOSING.sub("", _OPENING.sub("", plain, count=1))
