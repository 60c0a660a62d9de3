"""Sends actions to the brain from outside a turn: from a card, a route or the command line."""

import secrets

from common.bus.requester import Provider
from common.bus.retry import through_restarts
from common.messages.brain import Answer, Context, Perform
from common.messages.gateway import Announce
from services.gateway.alerts.board_view import BoardView

_RETRY_FOR_S = 15.0  # for a brain that is restarting


async def perform(brain: Provider, request: Perform) -> Answer:
    """Runs an action, retrying if the brain dies. Its key stops it from being done twice."""
    request = request.model_copy(update={"key": request.key or secrets.token_hex(16)})
    return await through_restarts(brain, lambda: request, Answer, lambda _: _RETRY_FOR_S)


class ActionRunner:
    """Runs actions for routes and the command line, telling the brain which rooms exist."""

    def __init__(self, brain: Provider, board_view: BoardView) -> None:
        self._brain = brain
        self._board_view = board_view

    async def perform(self, request: Perform, device: str = "") -> Answer:
        context = Context(device=device, rooms=self._board_view.rooms())
        return await perform(self._brain, request.model_copy(update={"context": context}))

    async def announce(self, request: Announce) -> Answer:
        """Sends an announcement. It names no sending device, so that every device plays it."""
        args = request.model_dump(include={"text", "room", "urgent"})
        return await self.perform(Perform(action="announce.send", args=args, key=request.key))
