"""Answers `/v1/audio/speech` with the voice chain, a piece at a time."""

import asyncio
import base64
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from common.messages import Priority
from common.network.openai_errors import ApiError
from common.runtime.errors import UserError
from services.bridge.context import BridgeContext
from services.bridge.openai.encoding import AudioEncoder, Format
from services.bridge.openai.responses import event_stream, prefetch_first
from services.bridge.tts import HOUSEHOLD, MAX_CHARACTERS, SpeechStream, available_voices

# A client that knows only these gets the household's voice.
_OPENAI_VOICES = (
    *("alloy", "ash", "ballad", "cedar", "coral", "echo", "fable"),
    *("marin", "nova", "onyx", "sage", "shimmer", "verse"),
)


class _Voice(BaseModel):
    id: str


class _RequestBody(BaseModel):
    input: Annotated[str, Field(min_length=1, max_length=MAX_CHARACTERS)]
    voice: str | _Voice = HOUSEHOLD
    response_format: Format = "mp3"
    speed: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    stream_format: Literal["audio", "sse"] = "audio"


async def answer(bridge: BridgeContext, request: Request) -> Response:
    body = _RequestBody.model_validate_json(await request.body())
    voice = (body.voice if isinstance(body.voice, str) else body.voice.id).lower()
    if voice in _OPENAI_VOICES and voice not in available_voices(bridge):
        voice = HOUSEHOLD
    try:
        speech = SpeechStream(bridge, voice, Priority.BACKGROUND, body.speed)
    except UserError as error:
        raise ApiError(400, str(error), param="voice") from None
    encoder = AudioEncoder(body.response_format)
    sound = _encoded(speech.say(body.input, is_last=True), encoder)
    if body.stream_format == "sse":
        return await event_stream(_events(sound))
    return StreamingResponse(await prefetch_first(sound), media_type=encoder.media_type)


async def _encoded(sounds: AsyncGenerator[bytes], encoder: AudioEncoder) -> AsyncGenerator[bytes]:
    has_sound = False
    async with aclosing(sounds):
        async for pcm in sounds:
            has_sound = True
            yield await asyncio.to_thread(encoder.feed, pcm)
    if not has_sound:
        raise ApiError(400, "The input has nothing that can be said.", param="input")
    yield await asyncio.to_thread(encoder.close)


async def _events(sound: AsyncGenerator[bytes]) -> AsyncGenerator[dict[str, object]]:
    async with aclosing(sound):
        async for data in sound:
            yield {"type": "speech.audio.delta", "audio": base64.b64encode(data).decode()}
    yield {"type": "speech.audio.done"}
