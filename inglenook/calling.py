"""One request to a service, from a command that has no event loop."""

import asyncio
from typing import TypeVar

from common.bus.requester import Requester
from common.messages import Reply, Request
from common.storage.home import Home

R = TypeVar("R", bound=Reply)


def call(home: Home, service: str, request: Request, expect: type[R]) -> R:
    async def ask() -> R:
        async with Requester(home, service) as requester:
            return await requester.call(request, expect)

    return asyncio.run(ask())
