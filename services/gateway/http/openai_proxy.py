"""Forwards the OpenAI-compatible `/v1` routes to the bridge service."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from functools import cached_property
from urllib.parse import quote

import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from common.messages.bridge import DEVICE_HEADER
from common.network.disconnects import cancel_on_disconnect
from common.network.openai_errors import ApiError
from services.gateway.http.access import bearer_token
from services.gateway.http.deps import RouteDeps

MAX_UPLOAD = 25 * 1024 * 1024
MAX_JSON = 256 * 1024
MAX_AT_ONCE = 4

_STALL_S = 10.0  # the longest pause in a request's body
_UNREAD_S = 60.0  # the longest that a client may leave a response unread
_RESTART_S, _RETRY_S = 15.0, 0.1
_REQUEST_HEADERS = ("content-type", "idempotency-key", "x-stainless-retry-count")
_RESPONSE_HEADERS = (b"content-type", b"content-length", b"retry-after")


class OpenAiProxy:
    """An ASGI app that checks a request's token and size, then streams it to the bridge."""

    def __init__(self, deps: RouteDeps) -> None:
        self._deps = deps
        self._in_progress = 0

    @cached_property
    def _bridge(self) -> httpx.AsyncHTTPTransport:
        # Each request has a connection of its own, so that none is sent to a bridge that has died.
        limits = httpx.Limits(max_keepalive_connections=0)
        path = str(self._deps.home.bridge_socket)
        return httpx.AsyncHTTPTransport(uds=path, verify=False, limits=limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            headers, body_read = self._admit(request), asyncio.Event()
            self._in_progress += 1
            try:
                with suppress(ClientDisconnect):
                    relaying = self._relay(request, headers, body_read, send)
                    await cancel_on_disconnect(request, relaying, body_read)
            finally:
                self._in_progress -= 1
        except ApiError as error:
            await error.response()(scope, receive, send)

    def _admit(self, request: Request) -> dict[str, str]:
        """Returns the headers for the bridge. Cookies are ignored, so no other site can call."""
        if not (device := self._deps.devices.identify(bearer_token(request).strip())):
            message = "Give a token from `inglenook token NAME` as the API key."
            raise ApiError(401, message, "invalid_api_key")
        if not self._deps.live_config.at_start.bridge.openai:
            message = "These routes are off. Set bridge.openai = true, then `down` and `up`."
            raise ApiError(404, message, "unknown_url")
        _check_size(request, int(request.headers.get("content-length", 0)))
        if request.method == "POST" and self._in_progress >= MAX_AT_ONCE:
            message = f"{MAX_AT_ONCE} requests are in hand. Try again in a moment."
            raise ApiError(429, message, "rate_limit_exceeded")
        passed = {key: request.headers[key] for key in _REQUEST_HEADERS if key in request.headers}
        return passed | {DEVICE_HEADER: str(device.id)}

    async def _relay(
        self, request: Request, headers: dict[str, str], body_read: asyncio.Event, send: Send
    ) -> None:
        async with aclosing(await self._open(request, headers, body_read)) as response:
            passed = [one for one in response.headers.raw if one[0].lower() in _RESPONSE_HEADERS]
            status = response.status_code
            await send({"type": "http.response.start", "status": status, "headers": passed})
            # A broken response is left unterminated, so that the client sees it is incomplete.
            with suppress(httpx.HTTPError, TimeoutError):
                async for data in response.aiter_raw():
                    async with asyncio.timeout(_UNREAD_S):
                        await send({"type": "http.response.body", "body": data, "more_body": True})
                await send({"type": "http.response.body"})

    async def _open(
        self, request: Request, headers: dict[str, str], body_read: asyncio.Event
    ) -> httpx.Response:
        url = f"http://bridge{quote(request.scope['path'][:256])}"
        encoded = httpx.Headers(headers, encoding="latin-1")
        give_up_at = time.monotonic() + _RESTART_S
        while True:
            body = _body(request, body_read)
            try:
                asked = httpx.Request(request.method, url, headers=encoded, content=body)
                return await self._bridge.handle_async_request(asked)
            except httpx.HTTPError as error:
                if not isinstance(error, httpx.ConnectError) or time.monotonic() > give_up_at:
                    message = "The bridge is not running. Try again, or see `inglenook status`."
                    raise ApiError(503, message, "unavailable") from None
            await asyncio.sleep(_RETRY_S)


async def _body(request: Request, body_read: asyncio.Event) -> AsyncIterator[bytes]:
    size, stream = 0, request.stream()
    try:
        while data := await _next(stream):
            _check_size(request, size := size + len(data))
            yield data
    except TimeoutError:
        raise ApiError(408, f"The body stopped coming for {_STALL_S:g} s.") from None
    body_read.set()


async def _next(stream: AsyncIterator[bytes]) -> bytes:
    async with asyncio.timeout(_STALL_S):
        return await anext(stream, b"")


def _check_size(request: Request, size: int) -> None:
    limit = MAX_UPLOAD if request.scope["path"] == "/v1/audio/transcriptions" else MAX_JSON
    if size > limit:
        raise ApiError(413, f"This request holds at most {limit:,} bytes.", "request_too_large")
