"""Receives one turn as a page would, and checks every frame against the protocol."""

import asyncio
import itertools
import time
from collections import defaultdict

from common import protocol
from common.audio import SAMPLE_BYTES, VOICE_RATE
from inglenook import Client

_REPORT_S = 0.05


class TurnChecker:
    """Reads and plays one turn, and lists any breach of the protocol in `faults`."""

    def __init__(self, client: Client, speed: float = 1.0) -> None:
        """At a `speed` over 1, the answer is played faster than it would be spoken."""
        self.turn = client.new_turn()
        self.faults: list[str] = []
        self.heard: str | None = None
        self.pieces: list[protocol.Piece] = []  # the whole ones
        self.end: protocol.End | None = None
        self.history: protocol.Sync | None = None
        self.torn = 0
        self.answer_at: float | None = None
        self.gaps_s = 0.0  # in the answer, once it had begun
        self.seen: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._client = client
        self._session = client.session
        self._speed = speed
        self._open: protocol.Piece | None = None
        self._whole = self._held = 0
        self._played = 0.0

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces if piece.kind == "answer")

    @property
    def backends(self) -> list[str]:
        voices = (piece.voice for piece in self.pieces if piece.kind == "answer")
        return [backend for backend, _ in itertools.groupby(voices)]

    async def read(self) -> None:
        while True:
            frame = await self._client.receive()
            if isinstance(frame, protocol.Ready):
                self._on_ready(frame)
            elif isinstance(frame, protocol.Sync):
                self.history = frame
                self.seen["sync"].set()
            elif isinstance(frame, protocol.Error):
                self.faults.append(f"error: {frame.message}")
            elif isinstance(frame, protocol.Begin | protocol.Acted | protocol.Duck):
                self.faults.append(f"a {frame.type} that nothing called for")
            elif not isinstance(frame, protocol.State | protocol.Show | protocol.Pong):
                self._on_turn_frame(frame)

    async def play(self) -> None:
        last = time.monotonic()
        while True:
            await asyncio.sleep(_REPORT_S)
            passed_s, last = time.monotonic() - last, time.monotonic()
            if self._played < self._held:
                self._played = min(self._played + passed_s * self._speed * VOICE_RATE, self._held)
                await self._client.send(protocol.Played(turn=self.turn, samples=int(self._played)))
            elif self.answer_at and not self.end:
                self.gaps_s += passed_s

    async def finish_playing(self) -> None:
        """Skips the rest of an answer that has all arrived."""
        self._played = self._held
        await self._client.send(protocol.Played(turn=self.turn, samples=self._held, final=True))

    def _on_ready(self, ready: protocol.Ready) -> None:
        self._expect(ready.session == self._session, "the session changed")
        if ready.resend:
            self._expect(not self.text, "an answer that had begun was lost")
            self.pieces, self._whole = [], 0
        self.torn += self._open is not None
        self._open, self._held = None, self._whole
        self._played = min(self._played, self._held)

    def _on_turn_frame(
        self,
        frame: protocol.Heard
        | protocol.Piece
        | protocol.ReplyAudio
        | protocol.PieceEnd
        | protocol.End,
    ) -> None:
        self._expect(frame.turn == self.turn, f"a frame of turn {frame.turn} came")
        self._expect(self.end is None, "a frame came after the end")
        match frame:
            case protocol.Heard(final=True):
                self.heard = frame.text
                self.seen["heard"].set()
            case protocol.Piece():
                self._expect(frame.offset == self._held == self._whole, "a piece is out of place")
                self._open = frame
            case protocol.ReplyAudio():
                self._expect(frame.offset == self._held, "audio is out of place")
                self._held += len(frame.pcm) // SAMPLE_BYTES
                if self._open and self._open.kind == "answer":
                    self.answer_at = self.answer_at or time.monotonic()
                    self.seen["answer"].set()
            case protocol.PieceEnd():
                self._expect(frame.offset == self._held > self._whole, "a piece lacks audio")
                self.pieces += [self._open] if self._open else []
                self._open, self._whole = None, self._held
            case protocol.End():
                self._expect(frame.outcome == "answered", f"the outcome is {frame.outcome}")
                self._expect(frame.samples == self._whole, "the end counts other samples")
                self._expect(frame.text == self.text != "", "the end has other words")
                self.end = frame
                self.seen["end"].set()

    def _expect(self, condition: bool, fault: str) -> None:
        if not condition and fault not in self.faults:
            self.faults.append(fault)
