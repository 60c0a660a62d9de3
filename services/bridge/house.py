"""The bridge's way to the rest: requests to the gateway, which outlast any one crash."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import TypeVar

from common.bus.requester import Provider
from common.bus.retry import through_restarts
from common.config.live import LiveConfig
from common.messages import Priority, Reply, Request
from services.bridge.notes import Notes

R = TypeVar("R", bound=Reply)

_PATIENCE_S = 30.0
_BATCH_PATIENCE_S = 180.0  # for the family to finish talking


@dataclass(frozen=True)
class House:
    gateway: Provider
    household: LiveConfig
    notes: Notes

    async def ask(
        self,
        make: Callable[[], Request],
        expect: type[R],
        on_chunk: Callable[[Reply], None] | None = None,
    ) -> R:
        """`make` is called for each try."""

        def timed() -> Request:
            return make().model_copy(update={"deadline_s": _BATCH_PATIENCE_S})

        return await through_restarts(self.gateway, timed, expect, _patience_s, on_chunk)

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


def _patience_s(request: Request) -> float:
    return _BATCH_PATIENCE_S if request.priority == Priority.BACKGROUND else _PATIENCE_S
