"""What any answer is held to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    max_words: int = 80
    first_sound_ms: int = 3_000
