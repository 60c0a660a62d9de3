"""Work that is stopped when someone needs the machine. Merely queued, it would use the cores."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")

_GLANCE_S = 0.02


class Preempted(Exception):
    pass


async def run_preemptibly(work: Awaitable[T], is_needed: Callable[[], bool]) -> T:
    working = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([working], timeout=_GLANCE_S))[0]:
            if is_needed():
                raise Preempted
        return working.result()
    finally:
        working.cancel()
