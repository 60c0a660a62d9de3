"""Asking again while a service restarts, for work that belongs to no turn."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from common.bus.requester import RequestFailed

T = TypeVar("T")

_RETRY_S = 0.2  # also lets a dying process close its sockets, so that it is not blamed twice


async def through_restarts(attempt: Callable[[], Awaitable[T]], patience_s: float) -> T:
    """A service that dies twice with it is not given it again."""
    give_up_at, killed = time.monotonic() + patience_s, set[str]()
    while True:
        try:
            return await attempt()
        except RequestFailed as error:
            is_late = time.monotonic() >= give_up_at
            if error.code != "unavailable" or is_late or error.lost in killed:
                raise
            if error.lost:
                killed.add(error.lost)
        await asyncio.sleep(_RETRY_S)
