"""A satellite's speaker. It reports no progress and cannot be hushed, so it is fed by the clock."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from wyoming.audio import AudioChunk, AudioStart, AudioStop

from common import protocol
from common.audio import SAMPLE_BYTES, VOICE_RATE, to_pcm
from common.client import Client
from common.speech.lengths import seconds_of
from services.bridge.wyoming.wire import VOICE_FORMAT, Wire

_AHEAD_S = 0.7  # enough for a hiccup in the Wi-Fi, and all that is heard after an interruption
_LATENCY_S = 0.3  # of its own player
_STEP_S = 0.1
_CHUNK = VOICE_RATE // 10 * SAMPLE_BYTES


@dataclass
class _Reply:
    turn: int
    fed: int  # the offset of the first sample in `waiting`
    waiting: bytearray = field(default_factory=bytearray)
    piece_ends: list[int] = field(default_factory=list)  # that have yet to be fed
    dry_at: float = 0.0
    is_whole: bool = False

    @property
    def played(self) -> int:
        unplayed_s = max(self.dry_at + _LATENCY_S - time.monotonic(), 0)
        return max(self.fed - round(unplayed_s * VOICE_RATE), 0)

    def rewind(self, offset: int) -> None:
        """A piece that a crash tore starts again."""
        del self.waiting[max(offset - self.fed, 0) * SAMPLE_BYTES :]
        self.fed, self.is_whole = min(self.fed, offset), False
        self.piece_ends = [end for end in self.piece_ends if end <= offset]


class Player:
    def __init__(self, wire: Wire, client: Client, on_piece: Callable[[int, int], None]) -> None:
        """`on_piece` is given the turn and the offset, as each piece is handed over whole."""
        self._wire = wire
        self._client = client
        self._on_piece = on_piece
        self._reply: _Reply | None = None
        self._stopped: int | None = None
        self._is_sounding = False  # between `audio-start` and `audio-stop`
        self._has_news = asyncio.Event()

    async def on_frame(self, frame: protocol.ServerFrame | protocol.ReplyAudio) -> None:
        reply, turn = self._reply, getattr(frame, "turn", None)
        if turn is None or turn == self._stopped:
            return
        if not reply and isinstance(frame, protocol.Piece | protocol.End):
            start = frame.offset if isinstance(frame, protocol.Piece) else frame.samples
            reply = self._reply = _Reply(turn, start)
        if not reply or reply.turn != turn:
            return
        match frame:
            case protocol.Piece():
                reply.rewind(frame.offset)
            case protocol.ReplyAudio():
                reply.waiting += frame.pcm
            case protocol.PieceEnd():
                reply.piece_ends.append(frame.offset)
            case protocol.End(outcome="cancelled") | protocol.End(samples=0):
                await self.stop()
            case protocol.End():
                reply.is_whole = True
        self._has_news.set()

    async def play(self) -> None:
        while True:
            self._has_news.clear()
            if reply := self._reply:
                await self._advance(reply)
            with suppress(TimeoutError):
                async with asyncio.timeout(_STEP_S if self._reply else None):
                    await self._has_news.wait()

    async def stop(self) -> None:
        if reply := self._reply:
            self._reply, self._stopped = None, reply.turn
            await self._fall_silent()
            await self._client.send(protocol.Played(turn=reply.turn, samples=reply.fed, final=True))

    async def chime(self) -> None:
        if not self._reply:
            await self._sound(_chime())
            await self._fall_silent()

    async def _advance(self, reply: _Reply) -> None:
        while reply is self._reply and reply.waiting and reply.dry_at < time.monotonic() + _AHEAD_S:
            pcm = bytes(reply.waiting[:_CHUNK])
            del reply.waiting[:_CHUNK]
            reply.fed += len(pcm) // SAMPLE_BYTES
            reply.dry_at = max(reply.dry_at, time.monotonic()) + seconds_of(pcm)
            await self._sound(pcm)
        if reply is not self._reply:
            return
        while reply.piece_ends and reply.piece_ends[0] <= reply.fed:
            self._on_piece(reply.turn, reply.piece_ends.pop(0))
        if reply.is_whole and not reply.waiting:
            await self._fall_silent()  # which has it play all that it holds
            if reply.played >= reply.fed:
                await self.stop()
                return
        await self._client.send(protocol.Played(turn=reply.turn, samples=reply.played))

    async def _sound(self, pcm: bytes) -> None:
        opening, self._is_sounding = [] if self._is_sounding else [AudioStart(*VOICE_FORMAT)], True
        await self._wire.write(*opening, AudioChunk(*VOICE_FORMAT, pcm))

    async def _fall_silent(self) -> None:
        if self._is_sounding:
            self._is_sounding = False
            await self._wire.write(AudioStop())


def _chime() -> bytes:
    """Two short notes, which leave room to be heard saying "stop"."""
    seconds = np.arange(VOICE_RATE // 4) / VOICE_RATE
    swell = np.minimum(seconds * 200, 1) * np.exp(-seconds * 16)
    notes = [0.4 * swell * np.sin(2 * np.pi * hertz * seconds) for hertz in (880, 1175)]
    return to_pcm(np.concatenate(notes).astype(np.float32))
