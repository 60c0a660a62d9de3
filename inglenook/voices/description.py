"""Turns a description of a voice into the terms that OmniVoice accepts, one from each group."""

import re

from common.runtime.errors import UserError

_ACCENTS = "american british australian chinese canadian indian korean portuguese russian japanese"
_GROUPS = (
    ("male", "female"),
    ("child", "teenager", "young adult", "middle-aged", "elderly"),
    tuple(f"{level} pitch" for level in ("very low", "low", "moderate", "very high", "high")),
    ("whisper",),
    tuple(f"{accent} accent" for accent in _ACCENTS.split()),
)
_SYNONYMS = {
    "man": "male",
    "woman": "female",
    "lady": "female",
    "boy": "male child",
    "girl": "female child",
    "old": "elderly",
    "whispering": "whisper",
    "pitched": "pitch",
}
_FILLER_WORDS = {"a", "an", "and", "the", "with", "voice", "accent", "pitch"}


def as_instruction(typed: str) -> str:
    """Accepts plain phrases too, such as "an elderly British woman with a low pitch"."""
    left = " ".join(_SYNONYMS.get(word, word) for word in re.findall(r"\w+", typed.lower()))
    terms = []
    for group in _GROUPS:
        found = []
        for term in group:
            stem = re.sub(" (accent|pitch)$", "", term).replace("-", " ")
            left, count = re.subn(rf"\b{stem}\b", "", left)
            found += [term] if count else []
        if len(found) > 1:
            raise UserError(f"A voice cannot be both {found[0]} and {found[1]}. Keep one.")
        terms += found
    unknown = [word for word in left.split() if word not in _FILLER_WORDS]
    if unknown or not terms:
        choices = "; ".join(", ".join(group) for group in _GROUPS)
        cause = f'OmniVoice does not know "{unknown[0]}"' if unknown else "The description is empty"
        raise UserError(f"{cause}. Use at most one from each of these groups: {choices}.")
    return ", ".join(terms)
