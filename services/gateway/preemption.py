"""Cancels background work when a turn needs the CPU. A low priority alone would not free it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")

_POLL_S = 0.02


class Preempted(Exception):
    """The work was cancelled to make way for something more urgent."""


async def run_preemptibly(work: Awaitable[T], should_stop: Callable[[], bool]) -> T:
    """Returns the result of `work`, or cancels it and raises once `should_stop()` is true."""
    working = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([working], timeout=_POLL_S))[0]:
            if should_stop():
                raise Preempted
        return working.result()
    finally:
        working.cancel()
