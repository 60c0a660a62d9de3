"""One connection's requests, answered one after another."""

import secrets
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated

from pydantic import Field, TypeAdapter
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import Event
from wyoming.handle import Handled, NotHandled
from wyoming.ping import Pong
from wyoming.tts import SynthesizeStopped

from common.audio import MIC_RATE, SAMPLE_BYTES, split_pcm
from common.messages import Priority
from common.protocol import MAX_UTTERANCE_S
from common.runtime.errors import UserError
from services.bridge import hearing
from services.bridge.house import House
from services.bridge.speaking import Reading
from services.bridge.thread import Thread
from services.bridge.wyoming.info import describe
from services.bridge.wyoming.wire import VOICE_FORMAT, BadEvent, Microphone, Wire, field

_DEVICE = "wyoming"  # which no screen is, so what it sets rings on them all
_MAX_AUDIO = MAX_UTTERANCE_S * MIC_RATE * SAMPLE_BYTES
_CHUNK_BYTES = 8_192
_TEXT = TypeAdapter(Annotated[str, Field(min_length=0)])  # a bound also refuses half a character
_NAME: TypeAdapter[str | None] = TypeAdapter(Annotated[str, Field(max_length=256)] | None)


class Caller:
    def __init__(self, house: House, wire: Wire) -> None:
        self._house = house
        self._wire = wire
        self._microphone = Microphone()
        self._audio = bytearray()
        self._reading: Reading | None = None  # from `synthesize-start` to its stop

    async def answer(self, event: Event) -> None:
        """An event of an unknown type is ignored, as the protocol asks."""
        match event.type:
            case "describe":
                await self._wire.write(describe(self._house))
            case "ping":
                await self._wire.write(Pong(field(event, _NAME, "text")))
            case "transcribe" | "audio-start" | "audio-chunk" | "audio-stop":
                await self._hear(event)
            case "synthesize" | "synthesize-start" | "synthesize-chunk" | "synthesize-stop":
                await self._speak(event)
            case "transcript":
                await self._handle(event)

    async def _hear(self, event: Event) -> None:
        if event.type == "audio-chunk":
            self._audio += self._microphone.feed(event)
            if len(self._audio) > _MAX_AUDIO:
                raise BadEvent(f"A question lasts at most {MAX_UTTERANCE_S} s.")
            return
        pcm = bytes(self._audio) + self._microphone.flush()
        self._audio.clear()
        if event.type == "audio-stop":
            parts = hearing.transcribe(self._house, _just(pcm), Priority.URGENT)
            text = hearing.joined([part async for part in parts])
            await self._wire.write(Transcript(text, language="en"))

    async def _speak(self, event: Event) -> None:
        reading, is_whole = self._reading, event.type == "synthesize"
        if reading and is_whole:
            return  # a stream repeats its whole text, for servers that cannot stream
        text = field(event, _TEXT, "text") if is_whole or event.type == "synthesize-chunk" else ""
        if is_whole or event.type == "synthesize-start":
            voice = field(event, _NAME, "voice", "name") or ""
            reading = Reading(self._house, voice, Priority.URGENT)
            await self._wire.write(AudioStart(*VOICE_FORMAT))
        if not reading:
            raise BadEvent(f"Send synthesize-start before {event.type}.")
        is_last = is_whole or event.type == "synthesize-stop"
        self._reading = None if is_last else reading
        async with aclosing(reading.say(text, is_last=is_last)) as sounds:
            async for pcm in sounds:
                chunks = (AudioChunk(*VOICE_FORMAT, one) for one in split_pcm(pcm, _CHUNK_BYTES))
                await self._wire.write(*chunks)
        if is_last:
            await self._wire.write(AudioStop(), *([] if is_whole else [SynthesizeStopped()]))

    async def _handle(self, event: Event) -> None:
        question = field(event, _TEXT, "text")
        conversation = field(event, _NAME, "context", "conversation_id")
        notes, name = self._house.notes, f"wyoming {conversation}"
        context = {"conversation_id": conversation} if conversation else None
        thread = (notes.read(name, Thread) if conversation else None) or Thread()
        try:
            pieces = thread.ask(
                self._house, question, _DEVICE, secrets.token_hex(16), Priority.URGENT
            )
            text = "".join([piece async for piece in pieces])
        except UserError as error:
            await self._wire.write(NotHandled(str(error), context))
            return
        if conversation:
            notes.write(name, thread)
        await self._wire.write(Handled(text, context, continue_conversation=text.endswith("?")))


async def _just(pcm: bytes) -> AsyncGenerator[bytes]:
    yield pcm
