"""How much of a reply was sent, and how much of that has left the speaker."""

import math
from dataclasses import dataclass, field, replace

from common.audio import VOICE_RATE
from common.protocol import PieceKind

_SAMPLES_PER_CHARACTER = VOICE_RATE // 16  # at the usual pace


@dataclass(frozen=True)
class SentPiece:
    """A piece of a reply, or a filler, whose audio has gone to the client."""

    text: str
    samples: int
    kind: PieceKind = "answer"
    is_whole: bool = True  # False only for the last piece, while it is being synthesised

    @property
    def length(self) -> int:
        """Its full length in samples, which is an estimate until it is whole."""
        return max(self.samples, 0 if self.is_whole else len(self.text) * _SAMPLES_PER_CHARACTER)


@dataclass
class Playback:
    """The pieces that were sent, and the playback position in samples."""

    paced: bool  # False for a client that reports nothing, where what is sent counts as heard
    pieces: list[SentPiece] = field(default_factory=list)
    sent: int = 0
    played: int = 0

    @property
    def unplayed(self) -> int:
        return self.sent - self.played if self.paced else 0

    @property
    def unplayed_s(self) -> float:
        return self.unplayed / VOICE_RATE

    @property
    def has_open_piece(self) -> bool:
        return bool(self.pieces) and not self.pieces[-1].is_whole

    @property
    def sent_text(self) -> str:
        return " ".join(piece.text for piece in self.pieces if piece.kind == "answer")

    @property
    def heard_text(self) -> str:
        """The words that were played. Within a piece, words are taken to be evenly spaced."""
        heard: list[str] = []
        left = self.sent - self.unplayed
        for piece in self.pieces:
            words = piece.text.split() if piece.kind == "answer" else []
            heard += words[: math.ceil(len(words) * max(left, 0) / piece.length)]
            left -= piece.samples
        return " ".join(heard)

    def words_around(self, before_s: float, after_s: float) -> str:
        """The words near the playback position, fillers included."""
        place, offset, words = self.sent - self.unplayed, 0, list[str]()
        first = place - before_s * VOICE_RATE if self.paced else 0
        for piece in self.pieces:
            said = piece.text.split()
            step = piece.length / max(len(said), 1)
            words += (
                word
                for at, word in enumerate(said)
                if first <= offset + at * step <= place + after_s * VOICE_RATE
            )
            offset += piece.samples
        return " ".join(words)

    def add(self, piece: SentPiece) -> None:
        self.pieces.append(piece)
        self.sent += piece.samples

    def extend(self, samples: int) -> None:
        self.pieces[-1] = replace(self.pieces[-1], samples=self.pieces[-1].samples + samples)
        self.sent += samples

    def close(self) -> None:
        self.pieces[-1] = replace(self.pieces[-1], is_whole=True)

    def rewind(self, received: int) -> list[SentPiece]:
        """Removes the pieces that end after `received`, as if they had never been sent."""
        lost: list[SentPiece] = []
        while self.sent > received:
            lost.insert(0, self.pieces.pop())
            self.sent -= lost[0].samples
        self.played = min(self.played, self.sent)
        return lost

    def advance_to(self, samples: int) -> bool:
        """Moves the playback position, and returns whether it moved."""
        before, self.played = self.played, max(self.played, min(samples, self.sent))
        return self.played > before
