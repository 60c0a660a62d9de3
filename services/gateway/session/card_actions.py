"""The `act` frames that a page sends when someone taps a card."""

import asyncio
from collections import deque
from collections.abc import Callable

from common.bus.requester import Provider, RequestFailed
from common.messages.brain import Context, Perform
from common.protocol import Act, Acted
from services.gateway.alerts.actions import perform
from services.gateway.turn.events import CardActionDone

MAX_WAITING = 64


class CardActions:
    """Runs one session's card actions in order, independently of its turns."""

    def __init__(
        self,
        brain: Provider,
        context: Callable[[], Context],
        on_result: Callable[[CardActionDone], None],
        send: Callable[[Acted], None],
    ) -> None:
        self._brain = brain
        self._context = context
        self._on_result = on_result
        self._send = send
        self._waiting: deque[Act] = deque()
        self._working: asyncio.Task[None] | None = None

    def add(self, act: Act) -> None:
        if any(act.key == one.key for one in self._waiting):
            return
        if len(self._waiting) >= MAX_WAITING:
            busy = f"{MAX_WAITING} taps are waiting. Try again in a moment."
            self._send(Acted(key=act.key, ok=False, text=busy, again=True))
            return
        self._waiting.append(act)
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._waiting:
            self._send(await self._do(self._waiting[0]))
            self._waiting.popleft()

    async def _do(self, act: Act) -> Acted:
        request = Perform(action=act.action, args=act.args, context=self._context(), key=act.key)
        try:
            answer = await perform(self._brain, request)
        except RequestFailed as error:
            again = error.code in ("unavailable", "expired", "busy")
            return Acted(key=act.key, ok=False, text=str(error), again=again)
        self._on_result(CardActionDone(answer))
        return Acted(key=act.key, ok=answer.ok, text=answer.text)
