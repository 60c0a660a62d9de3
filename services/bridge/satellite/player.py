"""Plays answers on a satellite's speaker."""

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
from services.bridge.wyoming.connection import VOICE_FORMAT, WyomingConnection

_AHEAD_S = 0.7  # enough for a hiccup in the Wi-Fi, and all that is heard after an interruption
_LATENCY_S = 0.3  # of the satellite's own player
_STEP_S = 0.1
_CHUNK = VOICE_RATE // 10 * SAMPLE_BYTES


@dataclass
class _Playback:
    turn: int
    sent: int  # the offset of the first sample in `pending`
    pending: bytearray = field(default_factory=bytearray)
    piece_ends: list[int] = field(default_factory=list)  # not yet sent
    buffered_until: float = 0.0
    is_complete: bool = False

    @property
    def played(self) -> int:
        unplayed_s = max(self.buffered_until + _LATENCY_S - time.monotonic(), 0)
        return max(self.sent - round(unplayed_s * VOICE_RATE), 0)

    @property
    def is_far_ahead(self) -> bool:
        return self.buffered_until >= time.monotonic() + _AHEAD_S

    def rewind(self, offset: int) -> None:
        """Drops audio from `offset` on, so that a piece cut off by a crash can start again."""
        del self.pending[max(offset - self.sent, 0) * SAMPLE_BYTES :]
        self.sent, self.is_complete = min(self.sent, offset), False
        self.piece_ends = [end for end in self.piece_ends if end <= offset]


class SatellitePlayer:
    """Paces audio by the clock, since a satellite reports no progress and cannot be stopped."""

    def __init__(
        self, connection: WyomingConnection, client: Client, on_piece: Callable[[int, int], None]
    ) -> None:
        """`on_piece` gets the turn and the offset each time a whole piece has been sent."""
        self._connection = connection
        self._client = client
        self._on_piece = on_piece
        self._reply: _Playback | None = None
        self._stopped_turn: int | None = None
        self._is_streaming = False  # between `audio-start` and `audio-stop`
        self._changed = asyncio.Event()

    async def on_frame(self, frame: protocol.ServerFrame | protocol.ReplyAudio) -> None:
        reply, turn = self._reply, getattr(frame, "turn", None)
        if turn is None or turn == self._stopped_turn:
            return
        if not reply and isinstance(frame, protocol.Piece | protocol.End):
            start = frame.offset if isinstance(frame, protocol.Piece) else frame.samples
            reply = self._reply = _Playback(turn, start)
        if not reply or reply.turn != turn:
            return
        match frame:
            case protocol.Piece():
                reply.rewind(frame.offset)
            case protocol.ReplyAudio():
                reply.pending += frame.pcm
            case protocol.PieceEnd():
                reply.piece_ends.append(frame.offset)
            case protocol.End(outcome="cancelled") | protocol.End(samples=0):
                await self.stop()
            case protocol.End():
                reply.is_complete = True
        self._changed.set()

    async def play(self) -> None:
        while True:
            self._changed.clear()
            if reply := self._reply:
                await self._advance(reply)
            with suppress(TimeoutError):
                async with asyncio.timeout(_STEP_S if self._reply else None):
                    await self._changed.wait()

    async def stop(self) -> None:
        if reply := self._reply:
            self._reply, self._stopped_turn = None, reply.turn
            await self._end_audio()
            final = protocol.Played(turn=reply.turn, samples=reply.sent, final=True)
            await self._client.send(final)

    async def chime(self) -> None:
        if not self._reply:
            await self._send_audio(_chime())
            await self._end_audio()

    async def _advance(self, reply: _Playback) -> None:
        while reply is self._reply and reply.pending and not reply.is_far_ahead:
            pcm = bytes(reply.pending[:_CHUNK])
            del reply.pending[:_CHUNK]
            reply.sent += len(pcm) // SAMPLE_BYTES
            reply.buffered_until = max(reply.buffered_until, time.monotonic()) + seconds_of(pcm)
            await self._send_audio(pcm)
        if reply is not self._reply:
            return
        while reply.piece_ends and reply.piece_ends[0] <= reply.sent:
            self._on_piece(reply.turn, reply.piece_ends.pop(0))
        if reply.is_complete and not reply.pending:
            await self._end_audio()  # makes it play all that it has buffered
            if reply.played >= reply.sent:
                await self.stop()
                return
        await self._client.send(protocol.Played(turn=reply.turn, samples=reply.played))

    async def _send_audio(self, pcm: bytes) -> None:
        opening = [] if self._is_streaming else [AudioStart(*VOICE_FORMAT)]
        self._is_streaming = True
        await self._connection.write(*opening, AudioChunk(*VOICE_FORMAT, pcm))

    async def _end_audio(self) -> None:
        if self._is_streaming:
            self._is_streaming = False
            await self._connection.write(AudioStop())


def _chime() -> bytes:
    """Returns two short notes, which leave a gap in which "stop" can be heard."""
    seconds = np.arange(VOICE_RATE // 4) / VOICE_RATE
    swell = np.minimum(seconds * 200, 1) * np.exp(-seconds * 16)
    notes = [0.4 * swell * np.sin(2 * np.pi * hertz * seconds) for hertz in (880, 1175)]
    return to_pcm(np.concatenate(notes).astype(np.float32))
