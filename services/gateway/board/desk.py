"""Actions that come from a route or the command line, and so belong to no conversation."""

import asyncio
import secrets
import time

from common.bus.requester import Provider, RequestFailed
from common.messages import Announce, Answer, Context, Perform
from services.gateway.board.noticeboard import Noticeboard

PATIENCE_S = 15.0  # for a brain that is restarting
_RETRY_S = 0.2


async def perform(brain: Provider, request: Perform) -> Answer:
    """It is sent again if the brain dies, and its key keeps it from being done twice."""
    request = request.model_copy(update={"key": request.key or secrets.token_hex(16)})
    give_up_at = time.monotonic() + PATIENCE_S
    while True:
        try:
            return await brain.call(request, Answer)
        except RequestFailed as error:
            if error.code != "unavailable" or time.monotonic() >= give_up_at:
                raise
        await asyncio.sleep(_RETRY_S)


class Desk:
    def __init__(self, brain: Provider, noticeboard: Noticeboard) -> None:
        self._brain = brain
        self._noticeboard = noticeboard

    async def perform(self, request: Perform, device: str = "") -> Answer:
        context = Context(device=device, rooms=self._noticeboard.rooms())
        return await perform(self._brain, request.model_copy(update={"context": context}))

    async def announce(self, request: Announce) -> Answer:
        """It is from no device, so that it is heard on all of them."""
        args = request.model_dump(include={"text", "room", "urgent"})
        return await self.perform(Perform(action="announce.send", args=args, key=request.key))
