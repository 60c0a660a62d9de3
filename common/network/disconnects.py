"""Cancels the work on an HTTP request whose client has disconnected."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request

T = TypeVar("T")


async def cancel_on_disconnect(
    request: Request, work: Awaitable[T], body_read: asyncio.Event | None = None
) -> T:
    """Awaits `work`, or raises `ClientDisconnect` if the client leaves first.

    The body must have been read, or else `work` reads it and then sets `body_read`.
    """

    async def watch() -> None:
        if body_read:
            await body_read.wait()
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.ensure_future(work), asyncio.create_task(watch())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        watching.cancel()
