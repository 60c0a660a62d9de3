"""Room in a context that all of a server's answers may share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class ContextPool:
    """By default llama.cpp has one, and fails every answer in flight when it is full."""

    def __init__(self) -> None:
        self._taken = 0
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def room_for(self, tokens: int, context: int) -> AsyncIterator[None]:
        while self._taken and self._taken + tokens > context:
            self._freed.clear()
            await self._freed.wait()
        self._taken += tokens
        try:
            yield
        finally:
            self._taken -= tokens
            self._freed.set()
