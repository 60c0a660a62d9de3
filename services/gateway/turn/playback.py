"""How much of a reply was sent, and how much of that has left the speaker."""

import math
from dataclasses import dataclass, field


@dataclass
class Playback:
    paced: bool  # False for a client that reports nothing, where what is sent counts as heard
    pieces: list[tuple[str, int]] = field(default_factory=list)  # text, samples
    sent: int = 0
    played: int = 0

    @property
    def unplayed(self) -> int:
        return self.sent - self.played if self.paced else 0

    @property
    def sent_text(self) -> str:
        return " ".join(text for text, _ in self.pieces)

    @property
    def heard_text(self) -> str:
        """Within a piece that was interrupted, words are taken to be evenly spaced."""
        heard: list[str] = []
        left = self.sent - self.unplayed
        for text, samples in self.pieces:
            words = text.split()
            heard += words[: math.ceil(len(words) * max(left, 0) / samples)]
            left -= samples
        return " ".join(heard)

    def add(self, text: str, samples: int) -> None:
        self.pieces.append((text, samples))
        self.sent += samples

    def advance_to(self, samples: int) -> bool:
        """Returns whether that is any further than before."""
        before, self.played = self.played, max(self.played, min(samples, self.sent))
        return self.played > before
