"""The bridge's way to the rest: requests to the gateway, which outlast any one crash."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import TypeVar

from common.bus.requester import Provider, RequestFailed
from common.household import Household
from common.messages import Priority, Reply, Request
from services.bridge.notes import Notes

R = TypeVar("R", bound=Reply)

_PATIENCE_S = 30.0
BATCH_PATIENCE_S = 180.0  # for the family to finish talking
_RETRY_S = 0.2


@dataclass(frozen=True)
class House:
    gateway: Provider
    household: Household
    notes: Notes

    async def ask(
        self,
        make: Callable[[], Request],
        expect: type[R],
        on_chunk: Callable[[Reply], None] | None = None,
    ) -> R:
        """`make` is called for each try. A service that dies twice on it is not given it again."""
        began, killed = time.monotonic(), set()
        while True:
            request = make()
            patience_s = (
                BATCH_PATIENCE_S if request.priority == Priority.BACKGROUND else _PATIENCE_S
            )
            timed = request.model_copy(update={"deadline_s": BATCH_PATIENCE_S})
            try:
                return await self.gateway.call(timed, expect, on_chunk)
            except RequestFailed as error:
                is_late = time.monotonic() - began >= patience_s
                if error.code != "unavailable" or is_late or error.lost in killed:
                    raise
                killed |= {error.lost} - {None}
            await asyncio.sleep(_RETRY_S)

    async def stream(
        self,
        make: Callable[[], Request],
        expect: type[Reply],
        wants: Callable[[Reply], bool] = lambda _: True,
    ) -> AsyncGenerator[Reply]:
        """The chunks that it `wants`, which is asked as each one comes, and then the reply."""
        inbox: asyncio.Queue[Reply | None] = asyncio.Queue()

        def take(chunk: Reply) -> None:
            if wants(chunk):
                inbox.put_nowait(chunk)

        asking = asyncio.create_task(self.ask(make, expect, take))
        asking.add_done_callback(lambda _: inbox.put_nowait(None))
        try:
            while chunk := await inbox.get():
                yield chunk
            yield asking.result()
        finally:
            if not asking.cancel() and not asking.cancelled():
                asking.exception()  # so that it is not logged as unnoticed
