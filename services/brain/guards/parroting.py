"""A small model may read its own prompt aloud, or say one thing until its tokens run out."""

import re
from collections import Counter

from services.brain.language.normalise import literal
from services.brain.prompt import RULES

_RULES = literal(RULES)
_PHRASE = 6  # words; fewer may be in the rules, or come again, by chance
_LOOP = 4  # times; a song's refrain comes three


class Parroting:
    """Each piece of one reply is given to it in turn."""

    def __init__(self, name: str) -> None:
        # A sentence may come a clause at a time, so the prompt's are known by how they open.
        self._opening = re.compile(
            rf"you are {re.escape(literal(name))}\b|whatever your character|sent on \w+day\b"
        )
        self.was_caught = False
        self._last: list[str] = []
        self._phrases = Counter[tuple[str, ...]]()

    def catches(self, piece: str) -> bool:
        self.was_caught = self._recites(words := literal(piece)) or self._loops(words)
        return self.was_caught

    def _recites(self, piece: str) -> bool:
        return bool(self._opening.match(piece)) or (
            len(piece.split()) >= _PHRASE and piece in _RULES
        )

    def _loops(self, piece: str) -> bool:
        words = [*self._last, *piece.split()]
        self._last = words[1 - _PHRASE :]
        self._phrases.update(zip(*(words[at:] for at in range(_PHRASE)), strict=False))
        return max(self._phrases.values(), default=0) >= _LOOP
