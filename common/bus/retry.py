"""Asking again while a service restarts, for work that belongs to no turn."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from common.bus.requester import Provider, RequestFailed
from common.messages import Reply, Request

R = TypeVar("R", bound=Reply)

_RETRY_S = 0.2  # also lets a dying process close its sockets, so that it is not blamed twice


async def through_restarts(
    service: Provider,
    make: Callable[[], Request],
    expect: type[R],
    patience_s: Callable[[Request], float],
    on_chunk: Callable[[Reply], None] | None = None,
) -> R:
    """`make` is called for each try. A service that dies twice on it is not given it again."""
    began, killed = time.monotonic(), set[str]()
    while True:
        try:
            return await service.call(request := make(), expect, on_chunk)
        except RequestFailed as error:
            is_late = time.monotonic() - began >= patience_s(request)
            if error.code != "unavailable" or is_late or error.lost in killed:
                raise
            if error.lost:
                killed.add(error.lost)
        await asyncio.sleep(_RETRY_S)
