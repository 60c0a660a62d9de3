"""Holds the default limits apart, so that the command line can import them cheaply."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AnswerLimits:
    """The longest answer and the longest wait that pass."""

    max_words: int = 80
    first_sound_ms: int = 3_000
