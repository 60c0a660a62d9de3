"""Carries HTTP requests to a host's language model over the encrypted bus."""

import asyncio
from collections.abc import AsyncIterator

import httpx

from common.bus.requester import Requester, RequestFailed
from common.messages import Reply
from common.messages.host import CallLlm, LlmBytes, Taken

_LONGEST_ANSWER_S = 180.0


class BusTransport(httpx.AsyncBaseTransport):
    """An httpx transport that sends each request to a host as a `CallLlm` message."""

    def __init__(self, requester: Requester) -> None:
        self._requester = requester

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        body, path = await request.aread(), request.url.path
        call = CallLlm(method=request.method, path=path, body=body, deadline_s=_LONGEST_ANSWER_S)
        stream = _Stream(self._requester, call)
        try:
            head = await stream.next()
        except BaseException:
            await stream.aclose()
            raise
        return httpx.Response(head.status if head else httpx.codes.BAD_GATEWAY, stream=stream)


class _Stream(httpx.AsyncByteStream):
    def __init__(self, requester: Requester, call: CallLlm) -> None:
        self._inbox: asyncio.Queue[Reply | RequestFailed] = asyncio.Queue()
        self._calling = asyncio.create_task(self._call(requester, call))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while part := await self.next():
            yield part.data

    async def aclose(self) -> None:
        self._calling.cancel()

    async def next(self) -> LlmBytes | None:
        item = await self._inbox.get()
        if isinstance(item, RequestFailed):
            never_had_it = item.code == "unavailable" and not item.lost
            raise (httpx.ConnectError if never_had_it else httpx.ReadError)(str(item))
        return item if isinstance(item, LlmBytes) else None

    async def _call(self, requester: Requester, call: CallLlm) -> None:
        try:
            self._inbox.put_nowait(await requester.call(call, Taken, self._inbox.put_nowait))
        except RequestFailed as error:
            self._inbox.put_nowait(error)
