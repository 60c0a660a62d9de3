"""Answers `/v1/audio/transcriptions`, as text, JSON, subtitles or a stream."""

import html
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from common.messages import Priority
from common.network.openai_errors import ApiError
from services.bridge.context import BridgeContext
from services.bridge.openai.decoding import decode
from services.bridge.openai.responses import event_stream
from services.bridge.stt import TranscriptSegment, join_text, transcribe

_MAX_FIELDS = 32


class _InMemoryParser(MultiPartParser):
    spool_max_size = 0  # never spool, since audio must not be written to disk


class _RequestBody(BaseModel):
    response_format: Literal["json", "text", "verbose_json", "srt", "vtt"] = "json"
    language: Annotated[str, Field(pattern=r"(?i)^(en([-_].*)?|english|auto|)$")] = ""
    stream: bool = False


async def answer(bridge: BridgeContext, request: Request) -> Response:
    form = await _read_form(request)
    if not isinstance(file := form.get("file"), UploadFile):
        raise ApiError(400, "Send the recording as a file called file.", param="file")
    if "word" in form.getlist("timestamp_granularities[]"):
        raise ApiError(400, "Only segments have times.", param="timestamp_granularities")
    body = _RequestBody.model_validate(dict(form))
    transcription = transcribe(bridge, decode(file.file), Priority.BACKGROUND)
    if body.stream:
        return await event_stream(_events(transcription))
    parts = [part async for part in transcription]
    spoken = [part for part in parts if part.text]
    match body.response_format:
        case "text":
            return PlainTextResponse(f"{join_text(parts)}\n")
        case "srt":
            cues = (f"{at}\n{_cue(part, ',')}" for at, part in enumerate(spoken, start=1))
            return PlainTextResponse("".join(cues))
        case "vtt":
            return PlainTextResponse("".join(["WEBVTT\n\n", *(_cue(one, ".") for one in spoken)]))
        case "verbose_json":
            segments = [{"id": at, **part._asdict()} for at, part in enumerate(spoken)]
            about = {"task": "transcribe", "language": "english", "duration": parts[-1].end}
            return JSONResponse(about | {"text": join_text(parts), "segments": segments})
    return JSONResponse({"text": join_text(parts)})


async def _read_form(request: Request) -> FormData:
    headers, cause = request.headers, "it has another type"
    if headers.get("content-type", "").lower().startswith("multipart/form-data"):
        parser = _InMemoryParser(headers, request.stream(), max_files=1, max_fields=_MAX_FIELDS)
        try:
            return await parser.parse()
        except MultiPartException as error:
            cause = error.message.rstrip(".")
    raise ApiError(400, f"The body must be multipart/form-data ({cause}).")


async def _events(parts: AsyncGenerator[TranscriptSegment]) -> AsyncGenerator[dict[str, object]]:
    text = ""
    async with aclosing(parts):
        async for part in parts:
            if part.text:
                text += (delta := f" {part.text}" if text else part.text)
                yield {"type": "transcript.text.delta", "delta": delta}
    yield {"type": "transcript.text.done", "text": text}


def _cue(part: TranscriptSegment, point: str) -> str:
    def clock(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{thousandths:03}"

    text = " ".join(part.text.split())
    shown = html.escape(text, quote=False) if point == "." else text
    return f"{clock(part.start)} --> {clock(part.end)}\n{shown}\n\n"
