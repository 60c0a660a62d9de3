"""`/v1/audio/speech`: the voice chain, streamed a piece at a time."""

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
from services.bridge.house import House
from services.bridge.openai.encoding import MEDIA_TYPES, Encoder, Format
from services.bridge.openai.replies import begun, event_stream
from services.bridge.speaking import HOUSEHOLD, MAX_CHARACTERS, Reading, voices

# A client that knows only these gets the household's voice.
_OPENAIS_VOICES = (
    *("alloy", "ash", "ballad", "cedar", "coral", "echo", "fable"),
    *("marin", "nova", "onyx", "sage", "shimmer", "verse"),
)


class _Voice(BaseModel):
    id: str


class _Asked(BaseModel):
    input: Annotated[str, Field(min_length=1, max_length=MAX_CHARACTERS)]
    voice: str | _Voice = HOUSEHOLD
    response_format: Format = "mp3"
    speed: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    stream_format: Literal["audio", "sse"] = "audio"


async def answer(house: House, request: Request) -> Response:
    asked = _Asked.model_validate_json(await request.body())
    voice = (asked.voice if isinstance(asked.voice, str) else asked.voice.id).lower()
    if voice in _OPENAIS_VOICES and voice not in voices(house):
        voice = HOUSEHOLD
    try:
        reading = Reading(house, voice, Priority.BACKGROUND, asked.speed)
    except UserError as error:
        raise ApiError(400, str(error), param="voice") from None
    sound = _encoded(reading.say(asked.input, is_last=True), Encoder(asked.response_format))
    if asked.stream_format == "sse":
        return await event_stream(_events(sound))
    return StreamingResponse(await begun(sound), media_type=MEDIA_TYPES[asked.response_format])


async def _encoded(sounds: AsyncGenerator[bytes], encoder: Encoder) -> AsyncGenerator[bytes]:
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
