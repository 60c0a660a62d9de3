"""Gives the bridge's protocols their shared state, and their route to the other services."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import TypeVar

from common.bus.requester import Provider
from common.bus.retry import through_restarts
from common.config.live import LiveConfig
from common.messages import Priority, Reply, Request
from services.bridge.state_store import StateStore

R = TypeVar("R", bound=Reply)

_TIMEOUT_S = 30.0
_BACKGROUND_TIMEOUT_S = 180.0  # background work waits for the family to finish talking


@dataclass(frozen=True)
class BridgeContext:
    """The gateway client, the config and the state store that every protocol uses."""

    gateway: Provider
    live_config: LiveConfig
    store: StateStore

    async def call(
        self,
        make: Callable[[], Request],
        expect: type[R],
        on_chunk: Callable[[Reply], None] | None = None,
    ) -> R:
        """Sends `make()` through the gateway, and again if a service crashes."""

        def with_deadline() -> Request:
            return make().model_copy(update={"deadline_s": _BACKGROUND_TIMEOUT_S})

        return await through_restarts(self.gateway, with_deadline, expect, _timeout_s, on_chunk)

    async def stream(
        self,
        make: Callable[[], Request],
        expect: type[Reply],
        keep: Callable[[Reply], bool] = lambda _: True,
    ) -> AsyncGenerator[Reply]:
        """Yields each chunk that `keep` accepts as it arrives, and then the reply."""
        chunks: asyncio.Queue[Reply | None] = asyncio.Queue()

        def on_chunk(chunk: Reply) -> None:
            if keep(chunk):
                chunks.put_nowait(chunk)

        task = asyncio.create_task(self.call(make, expect, on_chunk))
        task.add_done_callback(lambda _: chunks.put_nowait(None))
        try:
            while chunk := await chunks.get():
                yield chunk
            yield task.result()
        finally:
            if not task.cancel() and not task.cancelled():
                task.exception()  # so that asyncio does not log it as never retrieved


def _timeout_s(request: Request) -> float:
    return _BACKGROUND_TIMEOUT_S if request.priority == Priority.BACKGROUND else _TIMEOUT_S
