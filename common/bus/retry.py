"""Retries work while a service or a satellite restarts. A turn retries its own jobs."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from common.bus.requester import Provider, RequestFailed
from common.messages import Reply, Request

T = TypeVar("T")
R = TypeVar("R", bound=Reply)

_RETRY_S = 0.2  # also lets a dying process close its sockets, so that it is not counted twice


async def retry(
    attempt: Callable[[], Awaitable[T]], pause_after: Callable[[Exception], float | None]
) -> T:
    """Repeats `attempt`. `pause_after` returns the seconds to wait, or None to raise the error."""
    while True:
        try:
            return await attempt()
        except Exception as error:
            if (pause_s := pause_after(error)) is None:
                raise
        await asyncio.sleep(pause_s)


async def through_restarts(
    service: Provider,
    make: Callable[[], Request],
    expect: type[R],
    patience_s: Callable[[Request], float],
    on_chunk: Callable[[Reply], None] | None = None,
) -> R:
    """Sends `make()` until it is answered, time runs out, or it has crashed a service twice."""
    began, crashed, allowed_s = time.monotonic(), set[str](), 0.0

    async def attempt() -> R:
        nonlocal allowed_s
        allowed_s = patience_s(request := make())
        return await service.call(request, expect, on_chunk)

    def pause_after(error: Exception) -> float | None:
        if not (isinstance(error, RequestFailed) and error.code == "unavailable"):
            return None
        if error.lost in crashed or time.monotonic() - began >= allowed_s:
            return None
        if error.lost:
            crashed.add(error.lost)
        return _RETRY_S

    return await retry(attempt, pause_after)
