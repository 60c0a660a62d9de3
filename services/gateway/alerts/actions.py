"""Actions that come from a route or the command line, and so belong to no conversation."""

import secrets

from common.bus.requester import Provider
from common.bus.retry import through_restarts
from common.messages.brain import Answer, Context, Perform
from common.messages.gateway import Announce
from services.gateway.alerts.board_view import BoardView

_PATIENCE_S = 15.0  # for a brain that is restarting


async def perform(brain: Provider, request: Perform) -> Answer:
    """It is sent again if the brain dies, and its key keeps it from being done twice."""
    request = request.model_copy(update={"key": request.key or secrets.token_hex(16)})
    return await through_restarts(brain, lambda: request, Answer, lambda _: _PATIENCE_S)


class ActionRunner:
    def __init__(self, brain: Provider, board_view: BoardView) -> None:
        self._brain = brain
        self._board_view = board_view

    async def perform(self, request: Perform, device: str = "") -> Answer:
        context = Context(device=device, rooms=self._board_view.rooms())
        return await perform(self._brain, request.model_copy(update={"context": context}))

    async def announce(self, request: Announce) -> Answer:
        """It is from no device, so that it is heard on all of them."""
        args = request.model_dump(include={"text", "room", "urgent"})
        return await self.perform(Perform(action="announce.send", args=args, key=request.key))
