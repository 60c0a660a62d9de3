"""Translates between a satellite's events and the socket's frames."""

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
from services.bridge.satellite.player import Player
from services.bridge.satellite.timers import Timers
from services.bridge.wyoming.wire import Microphone, Wire

_RING_EVERY_S = 3.0


class Device:
    def __init__(
        self, wire: Wire, client: Client, place: Resume | None, keep: Callable[[Resume], None]
    ) -> None:
        """`client` has resumed from `place`. `keep` is given each later one, for a later bridge."""
        self._wire = wire
        self._client = client
        self._keep = keep
        self._microphone = Microphone()
        self._timers = Timers()
        self._player = Player(wire, client, self._keep_place)
        self._sync: protocol.Sync | None = None
        self._asking: int | None = None  # the turn whose transcript the satellite waits for
        self._busy_with: int | None = None
        self._is_ducked = False
        self._place = place

    def work(self) -> list[Coroutine[Any, Any, None]]:
        return [self._follow(), self._player.play(), self._ring()]

    async def on_event(self, event: Event) -> None:
        if event.type == "audio-chunk":
            for frame in split_pcm(self._microphone.feed(event), protocol.MAX_AUDIO_FRAME):
                await self._client.send(frame)
        elif event.type == "audio-stop" and self._asking is not None:
            await self._client.send(protocol.Done(turn=self._asking))
        elif event.type == "run-pipeline" and event.data.get("start_stage") == "wake":
            # Its speaker's delay is unknown, so its echo cannot be cancelled.
            await self._client.send(protocol.Mic(mode="wake", interrupt=False))
        elif event.type == "run-pipeline" and event.data.get("start_stage") == "asr":
            await self._open(turn := self._client.new_turn(), is_a_question=True)
            await self._client.send(protocol.Listen(turn=turn))

    async def _follow(self) -> None:
        while True:
            frame = await self._client.receive()
            await self._on_frame(frame)
            await self._player.on_frame(frame)

    async def _on_frame(self, frame: protocol.ServerFrame | protocol.ReplyAudio) -> None:
        match frame:
            case protocol.Sync():
                self._sync = frame
                await self._wire.write(*self._timers.changes(frame))
                if not self._place or self._place.session != self._client.session:
                    self._keep_place(self._busy_with, 0)
            case protocol.Begin():
                if frame.cause == "wake" and self._sync:
                    await self._wire.write(Detection(self._sync.settings.get("wake_word")))
                await self._open(frame.turn, is_a_question=frame.cause in protocol.LISTENING_CAUSES)
            case protocol.Heard(final=True) | protocol.End() if frame.turn == self._asking:
                self._asking = None
                text = frame.text if isinstance(frame, protocol.Heard) else ""
                await self._wire.write(VoiceStopped(), Transcript(text))
            case protocol.Piece(kind="answer"):
                await self._wire.write(Synthesize(frame.text))
            case protocol.State():
                await self._on_state(frame)
            case protocol.Duck():
                self._is_ducked = frame.on
            case protocol.Error(code=protocol.TURN_FAILED):
                await self._wire.write(Error(frame.message, frame.code))

    async def _open(self, turn: int, *, is_a_question: bool) -> None:
        await self._player.stop()
        self._busy_with, self._asking = turn, turn if is_a_question else None
        self._keep_place(turn, 0)
        if is_a_question:
            await self._wire.write(Transcribe(language="en"), VoiceStarted())

    async def _on_state(self, frame: protocol.State) -> None:
        if frame.state != "idle":
            self._busy_with = frame.turn
        elif frame.turn == self._busy_with:
            self._busy_with = None
            self._keep_place(None, 0)
            media = self._sync.media if self._sync else None
            if media and media.state == "playing":  # it has no player, and must not seem to
                key, stamp = secrets.token_hex(16), media.stamp
                lost = protocol.Act(key=key, action="media.lost", args={"stamp": stamp})
                await self._client.send(lost)

    async def _ring(self) -> None:
        while True:
            await asyncio.sleep(_RING_EVERY_S)
            if self._timers.is_ringing and self._busy_with is None and not self._is_ducked:
                await self._player.chime()

    def _keep_place(self, turn: int | None, received: int) -> None:
        self._place = Resume(session=self._client.session, turn=turn, received=received)
        self._keep(self._place)
