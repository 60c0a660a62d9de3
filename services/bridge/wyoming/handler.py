"""Handles the requests of a Wyoming client."""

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
from services.bridge import stt
from services.bridge.context import BridgeContext
from services.bridge.conversation import TextConversation
from services.bridge.tts import SpeechStream
from services.bridge.wyoming.connection import (
    VOICE_FORMAT,
    BadEvent,
    MicConverter,
    WyomingConnection,
    read_field,
)
from services.bridge.wyoming.info import describe

_DEVICE = "wyoming"  # not a real screen, so its timers ring on every screen
_MAX_AUDIO = MAX_UTTERANCE_S * MIC_RATE * SAMPLE_BYTES
_CHUNK_BYTES = 8_192
_TEXT = TypeAdapter(Annotated[str, Field(min_length=0)])  # a bound also refuses lone surrogates
_NAME: TypeAdapter[str | None] = TypeAdapter(Annotated[str, Field(max_length=256)] | None)


class WyomingHandler:
    """Answers one connection's events, in order."""

    def __init__(self, bridge: BridgeContext, connection: WyomingConnection) -> None:
        self._bridge = bridge
        self._connection = connection
        self._mic_converter = MicConverter()
        self._audio = bytearray()
        self._speech: SpeechStream | None = None  # from `synthesize-start` to its stop

    async def handle(self, event: Event) -> None:
        """Ignores an event of an unknown type, as the protocol requires."""
        match event.type:
            case "describe":
                await self._connection.write(describe(self._bridge))
            case "ping":
                await self._connection.write(Pong(read_field(event, _NAME, "text")))
            case "transcribe" | "audio-start" | "audio-chunk" | "audio-stop":
                await self._transcribe(event)
            case "synthesize" | "synthesize-start" | "synthesize-chunk" | "synthesize-stop":
                await self._synthesise(event)
            case "transcript":
                await self._answer(event)

    async def _transcribe(self, event: Event) -> None:
        if event.type == "audio-chunk":
            self._audio += self._mic_converter.feed(event)
            if len(self._audio) > _MAX_AUDIO:
                raise BadEvent(f"A question lasts at most {MAX_UTTERANCE_S} s.")
            return
        pcm = bytes(self._audio) + self._mic_converter.flush()
        self._audio.clear()
        if event.type == "audio-stop":
            segments = stt.transcribe(self._bridge, _single_chunk(pcm), Priority.URGENT)
            text = stt.join_text([segment async for segment in segments])
            await self._connection.write(Transcript(text, language="en"))

    async def _synthesise(self, event: Event) -> None:
        speech, is_whole = self._speech, event.type == "synthesize"
        if speech and is_whole:
            return  # a stream repeats its whole text, for servers that cannot stream
        has_text = is_whole or event.type == "synthesize-chunk"
        text = read_field(event, _TEXT, "text") if has_text else ""
        if is_whole or event.type == "synthesize-start":
            voice = read_field(event, _NAME, "voice", "name") or ""
            speech = SpeechStream(self._bridge, voice, Priority.URGENT)
            await self._connection.write(AudioStart(*VOICE_FORMAT))
        if not speech:
            raise BadEvent(f"Send synthesize-start before {event.type}.")
        is_last = is_whole or event.type == "synthesize-stop"
        self._speech = None if is_last else speech
        async with aclosing(speech.say(text, is_last=is_last)) as sounds:
            async for pcm in sounds:
                chunks = (AudioChunk(*VOICE_FORMAT, one) for one in split_pcm(pcm, _CHUNK_BYTES))
                await self._connection.write(*chunks)
        if is_last:
            await self._connection.write(AudioStop(), *([] if is_whole else [SynthesizeStopped()]))

    async def _answer(self, event: Event) -> None:
        question = read_field(event, _TEXT, "text")
        conversation_id = read_field(event, _NAME, "context", "conversation_id")
        store, name = self._bridge.store, f"wyoming {conversation_id}"
        context = {"conversation_id": conversation_id} if conversation_id else None
        saved = store.read(name, TextConversation) if conversation_id else None
        conversation = saved or TextConversation()
        key = secrets.token_hex(16)
        try:
            pieces = conversation.ask(self._bridge, question, _DEVICE, key, Priority.URGENT)
            text = "".join([piece async for piece in pieces])
        except UserError as error:
            await self._connection.write(NotHandled(str(error), context))
            return
        if conversation_id:
            store.write(name, conversation)
        handled = Handled(text, context, continue_conversation=text.endswith("?"))
        await self._connection.write(handled)


async def _single_chunk(pcm: bytes) -> AsyncGenerator[bytes]:
    yield pcm
