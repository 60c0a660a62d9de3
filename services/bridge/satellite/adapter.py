"""Translates between a satellite's Wyoming events and the gateway's frames."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from typing import Any

from wyoming.asr import Transcribe, Transcript
from wyoming.error import Error
from wyoming.event import Event
from wyoming.tts import Synthesize
from wyoming.vad import VoiceStarted, VoiceStopped
from wyoming.wake import Detection

from common import protocol
from common.audio import split_pcm
from common.client import Client
from common.protocol import Resume
from services.bridge.satellite.player import SatellitePlayer
from services.bridge.satellite.timers import TimerTracker
from services.bridge.wyoming.connection import MicConverter, WyomingConnection

_RING_EVERY_S = 3.0


class SatelliteAdapter:
    """Acts as the gateway's client on behalf of one connected satellite."""

    def __init__(
        self,
        connection: WyomingConnection,
        client: Client,
        resume: Resume | None,
        save: Callable[[Resume], None],
    ) -> None:
        """`client` has resumed from `resume`. `save` stores each later position."""
        self._connection = connection
        self._client = client
        self._save = save
        self._mic_converter = MicConverter()
        self._timers = TimerTracker()
        self._player = SatellitePlayer(connection, client, self._save_position)
        self._sync: protocol.Sync | None = None
        self._listening_turn: int | None = None  # the turn whose transcript the satellite waits for
        self._active_turn: int | None = None
        self._is_ducked = False
        self._resume = resume

    def tasks(self) -> list[Coroutine[Any, Any, None]]:
        return [self._receive_frames(), self._player.play(), self._ring()]

    async def on_event(self, event: Event) -> None:
        if event.type == "audio-chunk":
            for frame in split_pcm(self._mic_converter.feed(event), protocol.MAX_AUDIO_FRAME):
                await self._client.send(frame)
        elif event.type == "audio-stop" and self._listening_turn is not None:
            await self._client.send(protocol.Done(turn=self._listening_turn))
        elif event.type == "run-pipeline" and event.data.get("start_stage") == "wake":
            # Its speaker's delay is unknown, so its echo cannot be cancelled.
            await self._client.send(protocol.Mic(mode="wake", interrupt=False))
        elif event.type == "run-pipeline" and event.data.get("start_stage") == "asr":
            await self._begin_turn(turn := self._client.new_turn(), is_question=True)
            await self._client.send(protocol.Listen(turn=turn))

    async def _receive_frames(self) -> None:
        while True:
            frame = await self._client.receive()
            await self._on_frame(frame)
            await self._player.on_frame(frame)

    async def _on_frame(self, frame: protocol.ServerFrame | protocol.ReplyAudio) -> None:
        match frame:
            case protocol.Sync():
                self._sync = frame
                await self._connection.write(*self._timers.changes(frame))
                if not self._resume or self._resume.session != self._client.session:
                    self._save_position(self._active_turn, 0)
            case protocol.Begin():
                if frame.cause == "wake" and self._sync:
                    await self._connection.write(Detection(self._sync.settings.get("wake_word")))
                is_question = frame.cause in protocol.LISTENING_CAUSES
                await self._begin_turn(frame.turn, is_question=is_question)
            case protocol.Heard(final=True) | protocol.End() if frame.turn == self._listening_turn:
                self._listening_turn = None
                text = frame.text if isinstance(frame, protocol.Heard) else ""
                await self._connection.write(VoiceStopped(), Transcript(text))
            case protocol.Piece(kind="answer"):
                await self._connection.write(Synthesize(frame.text))
            case protocol.State():
                await self._on_state(frame)
            case protocol.Duck():
                self._is_ducked = frame.on
            case protocol.Error(code=protocol.TURN_FAILED):
                await self._connection.write(Error(frame.message, frame.code))

    async def _begin_turn(self, turn: int, *, is_question: bool) -> None:
        await self._player.stop()
        self._active_turn, self._listening_turn = turn, turn if is_question else None
        self._save_position(turn, 0)
        if is_question:
            await self._connection.write(Transcribe(language="en"), VoiceStarted())

    async def _on_state(self, frame: protocol.State) -> None:
        if frame.state != "idle":
            self._active_turn = frame.turn
        elif frame.turn == self._active_turn:
            self._active_turn = None
            self._save_position(None, 0)
            media = self._sync.media if self._sync else None
            if media and media.state == "playing":  # a satellite cannot play media, so say so
                key, stamp = secrets.token_hex(16), media.stamp
                lost = protocol.Act(key=key, action="media.lost", args={"stamp": stamp})
                await self._client.send(lost)

    async def _ring(self) -> None:
        while True:
            await asyncio.sleep(_RING_EVERY_S)
            if self._timers.is_ringing and self._active_turn is None and not self._is_ducked:
                await self._player.chime()

    def _save_position(self, turn: int | None, received: int) -> None:
        self._resume = Resume(session=self._client.session, turn=turn, received=received)
        self._save(self._resume)
