"""Reads the server-sent events of a streamed chat completion."""

import json
from collections.abc import AsyncIterator
from typing import Any

import httpx
from httpx_sse import EventSource
from pydantic import BaseModel

from services.brain.skill import ToolCall


class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class ToolCallPart(BaseModel):
    """A fragment of a streamed tool call."""

    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Content(BaseModel):
    content: str | None = None  # reasoning has fields of its own, which are never read
    tool_calls: list[ToolCallPart] | None = None


class _Choice(BaseModel):
    delta: _Content = _Content()
    finish_reason: str | None = None


class Timings(BaseModel):
    """The time that the prompt took to read. Only llama.cpp sends it."""

    prompt_n: int = 0  # the tokens that were not in its cache
    prompt_ms: float = 0


class CompletionChunk(BaseModel):
    """The JSON in one event."""

    choices: list[_Choice] = []
    timings: Timings | None = None
    error: Any = None


async def event_data(response: httpx.Response) -> AsyncIterator[str]:
    # httpx-sse requires this header, which some servers omit and `BusTransport` does not carry.
    response.headers["content-type"] = "text/event-stream"
    async for event in EventSource(response).aiter_sse():
        if data := event.data.strip():
            yield data


def join_tool_calls(parts: list[ToolCallPart]) -> list[ToolCall]:
    """Joins fragments by index. Some servers send whole calls that all share an index."""
    calls: list[ToolCall] = []
    latest: dict[int | None, ToolCall] = {}
    for part in parts:
        function, call = part.function or _Function(), latest.get(part.index)
        if call is None or (function.name and call.name and (not part.id or part.id != call.id)):
            call = latest[part.index] = ToolCall(id=part.id or "")
            calls.append(call)
        call.name = call.name or function.name or ""
        arguments = function.arguments or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
    return calls
