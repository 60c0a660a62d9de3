"""Makes each device ring and speak when a scheduled item or an announcement is due."""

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

_POLL_S = 0.25
_IDLE_POLL_S = 10.0
_LEAD_S = 2 * AWAY_AFTER_S  # fast polling starts this early, to learn which devices are present
_BRAIN_DEADLINE_S = 5.0


class AlertDispatcher:
    """Keeps the `BoardView` in step with the brain, and feeds due alerts to the sessions."""

    def __init__(self, home: Home, brain: Provider, sessions: Sessions) -> None:
        self._home = home
        self._brain = brain
        self._sessions = sessions
        self._board_view = sessions.board_view
        self._changed = asyncio.Event()
        self._revision = ""  # the latest that the brain has published
        self._needs_sync = asyncio.Event()

    async def serve(self) -> None:
        # Dispatching has its own loop, so that alarms ring while the brain is down.
        await asyncio.gather(self._dispatch_loop(), self._watch_revisions(), self._sync_loop())

    async def _watch_revisions(self) -> None:
        async for revised in subscribe(self._home.event_address("brain"), BoardChanged):
            self._revision = revised.revision
            self._needs_sync.set()

    async def _sync_loop(self) -> None:
        while True:
            self._needs_sync.clear()
            if request := self._request():
                with suppress(RequestFailed):  # it is retried on the brain's next event
                    self._board_view.board = await self._brain.call(request, Board)
                    self._changed.set()
            await self._needs_sync.wait()

    def _request(self) -> Request | None:
        board, undelivered = self._board_view.board, self._board_view.undelivered(time.time())
        if board is None or board.revision != self._revision:
            return ReadBoard(deadline_s=_BRAIN_DEADLINE_S, priority=Priority.BACKGROUND)
        told = [key for key in undelivered if any(one.has_delivered(key) for one in self._sessions)]
        return MarkAnnounced(keys=told, deadline_s=_BRAIN_DEADLINE_S) if told else None

    async def _dispatch_loop(self) -> None:
        while True:
            self._changed.clear()
            self._dispatch(now := time.time())
            with suppress(TimeoutError):
                async with asyncio.timeout(self._wait_s(now)):
                    await self._changed.wait()

    def _wait_s(self, now: float) -> float:
        board = self._board_view.board
        ahead = [one.due - now for one in board.deadlines if one.due] if board else []
        if (board and board.announcements) or min(ahead, default=math.inf) <= _LEAD_S:
            return min([_POLL_S, *(wait for wait in ahead if wait > 0)])
        return min([_IDLE_POLL_S, *(wait - _LEAD_S for wait in ahead)])

    def _dispatch(self, now: float) -> None:
        self._board_view.update_presence(now)
        for session in (one for one in self._sessions if not one.detached_at):
            session.sync_board()
            notifications = self._board_view.notifications(str(session.device.id), now)
            fresh = (one for one in notifications if not session.has_delivered(one.key))
            if not session.in_turn and (notification := next(fresh, None)):
                session.feed(notification)
