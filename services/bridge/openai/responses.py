"""Builds errors and event streams in the forms that OpenAI clients expect."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TypeVar

from pydantic import ValidationError
from sse_starlette import EventSourceResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from common.bus.requester import RequestFailed
from common.network.openai_errors import ApiError
from common.runtime.errors import UserError, first_error

T = TypeVar("T")

_ROUTES = (
    "GET /v1/models, and POST /v1/chat/completions, /v1/audio/speech and /v1/audio/transcriptions"
)


def as_api_error(error: Exception) -> ApiError:
    match error:
        case ApiError():
            return error
        case ValidationError():
            place, message = first_error(error)
            return ApiError(400, f"{place or 'The body'}: {message}.", param=place or None)
        case HTTPException():
            return ApiError(error.status_code, f"The routes are {_ROUTES}.", "unknown_url")
        case RequestFailed(code="expired"):
            message = "The house stayed busy, or a service was slow. Try again, or see its status."
            return ApiError(503, message, "busy")
        case RequestFailed():
            return ApiError(503, str(error), error.code)
        case UserError() | ClientDisconnect():
            return ApiError(400, str(error) or "The request was cut short.")
    return ApiError(500, "The bridge failed. See `inglenook logs bridge`.")


async def prefetch_first(items: AsyncGenerator[T]) -> AsyncGenerator[T]:
    """Waits for the first item, so that an early error can still set the HTTP status."""
    first = await anext(items)

    async def whole() -> AsyncGenerator[T]:
        async with aclosing(items):
            yield first
            async for item in items:
                yield item

    return whole()


async def event_stream(events: AsyncGenerator[dict[str, object]]) -> EventSourceResponse:
    started = await prefetch_first(events)

    async def payloads() -> AsyncGenerator[str]:
        try:
            async with aclosing(started):
                async for event in started:
                    yield json.dumps(event)
            yield "[DONE]"
        except UserError as error:
            yield json.dumps(as_api_error(error).body)

    # As OpenAI sends them: lines end in LF, and there are no keep-alive comments.
    return EventSourceResponse(payloads(), sep="\n", ping=0)
