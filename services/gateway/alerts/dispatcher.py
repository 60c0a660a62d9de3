"""Keeps the board_view current, and has each device ring and speak at the right moment."""

import asyncio
import math
import time
from contextlib import suppress

from common.bus.events import subscribe
from common.bus.requester import Provider, RequestFailed
from common.messages import Priority, Request
from common.messages.board import Board, BoardChanged, MarkAnnounced, ReadBoard
from common.storage.home import Home
from services.gateway.alerts.board_view import AWAY_AFTER_S
from services.gateway.session.registry import Sessions

_ROUND_S = 0.25
_IDLE_ROUND_S = 10.0
_READY_S = 2 * AWAY_AFTER_S  # before a ring, in which to see who is there
_BRAIN_S = 5.0


class AlertDispatcher:
    def __init__(self, home: Home, brain: Provider, sessions: Sessions) -> None:
        self._home = home
        self._brain = brain
        self._sessions = sessions
        self._board_view = sessions.board_view
        self._changed = asyncio.Event()
        self._revision = ""  # the latest that the brain has published
        self._is_behind = asyncio.Event()

    async def serve(self) -> None:
        # Ringing waits on neither of the others, so it goes on while the brain is away.
        await asyncio.gather(self._make_rounds(), self._hear_revisions(), self._keep_up())

    async def _hear_revisions(self) -> None:
        async for revised in subscribe(self._home.event_address("brain"), BoardChanged):
            self._revision = revised.revision
            self._is_behind.set()

    async def _keep_up(self) -> None:
        while True:
            self._is_behind.clear()
            if request := self._request():
                with suppress(RequestFailed):  # the brain's next word brings another try
                    self._board_view.board = await self._brain.call(request, Board)
                    self._changed.set()
            await self._is_behind.wait()

    def _request(self) -> Request | None:
        board, untold = self._board_view.board, self._board_view.untold(time.time())
        if board is None or board.revision != self._revision:
            return ReadBoard(deadline_s=_BRAIN_S, priority=Priority.BACKGROUND)
        told = [key for key in untold if any(one.has_delivered(key) for one in self._sessions)]
        return MarkAnnounced(keys=told, deadline_s=_BRAIN_S) if told else None

    async def _make_rounds(self) -> None:
        while True:
            self._changed.clear()
            self._round(now := time.time())
            with suppress(TimeoutError):
                async with asyncio.timeout(self._wait_s(now)):
                    await self._changed.wait()

    def _wait_s(self, now: float) -> float:
        board = self._board_view.board
        ahead = [one.due - now for one in board.deadlines if one.due] if board else []
        if (board and board.announcements) or min(ahead, default=math.inf) <= _READY_S:
            return min([_ROUND_S, *(wait for wait in ahead if wait > 0)])
        return min([_IDLE_ROUND_S, *(wait - _READY_S for wait in ahead)])

    def _round(self, now: float) -> None:
        self._board_view.look_around(now)
        for session in (one for one in self._sessions if not one.detached_at):
            session.sync_board()
            tellings = self._board_view.notifications(str(session.device.id), now)
            fresh = (one for one in tellings if not session.has_delivered(one.key))
            if not session.in_turn and (telling := next(fresh, None)):
                session.feed(telling)
