"""Detects a model that is reciting its own prompt, or repeating itself in a loop."""

import re
from collections import Counter

from services.brain.language.normalise import literal
from services.brain.llm.prompt import RULES

_RULES = literal(RULES)
_PHRASE = 6  # words; fewer may be in the rules, or come again, by chance
_QUOTE = 8  # words of the rules among its own; fewer may be good advice, such as asking a grown-up
_LOOP = 4  # times; a song's refrain comes three


class RepetitionDetector:
    """Checks each piece of one reply against the prompt and the earlier pieces."""

    def __init__(self, name: str) -> None:
        # A sentence may arrive a clause at a time, so the prompt's are matched by their openings.
        self._opening = re.compile(
            rf"you are {re.escape(literal(name))}\b|whatever your character|sent on \w+day\b"
            r"|i(?:'ll)? (?:\w+ ){0,2}(?:keep to|follow) these rules"
        )
        self.was_caught = False
        self._words: list[str] = []
        self._phrases = Counter[str]()

    def catches(self, piece: str) -> bool:
        piece = literal(piece)
        before = len(self._words)
        self._words += piece.split()
        phrases = self._runs(_PHRASE, before)
        self._phrases.update(phrases)
        self.was_caught = (
            bool(self._opening.match(piece))
            or (len(piece.split()) >= _PHRASE and piece in _RULES)
            or any(quote in _RULES for quote in self._runs(_QUOTE, before))
            or any(self._phrases[phrase] >= _LOOP for phrase in phrases)
        )
        return self.was_caught

    def _runs(self, length: int, before: int) -> list[str]:
        """Returns each run of `length` words that ends in the newest piece."""
        ends = range(max(before + 1, length), len(self._words) + 1)
        return [" ".join(self._words[end - length : end]) for end in ends]
