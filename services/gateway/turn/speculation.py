"""In a pause, the answer is begun in case the question is over. Nothing comes of it yet."""

from dataclasses import dataclass

from common.messages.brain import Answer


@dataclass
class Guess:
    words: str
    answer: Answer | None = None
    failed: bool = False
