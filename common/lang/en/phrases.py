"""The fixed phrases that are synthesised in advance, to be played at once or in an outage."""

from dataclasses import dataclass
from typing import Literal

Phrase = Literal["one_moment", "checking", "apology", "busy"]

PHRASES: dict[Phrase, str] = {
    "one_moment": "One moment.",
    "checking": "Let me check.",
    "apology": "Sorry, something went wrong. Please ask me again.",
    "busy": "Sorry, I'm busy. Please ask again soon.",
}

SAMPLE = "Hello! This is how I sound. Ask me anything you like."


@dataclass(frozen=True)
class PhraseAudio:
    """The audio of a phrase, a piece, or a part of a piece."""

    voice: str
    pcm: bytes
    continues: bool = False  # whether it continues the part before it
