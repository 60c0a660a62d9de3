"""All of the gateway's sessions."""

import asyncio
import time

from common.config import Config
from common.messages import SpeechScores
from common.protocol import BadFrame, Reset, Resume
from services.gateway.auth.devices import Device
from services.gateway.session.session import Session
from services.gateway.session.stages import Stages
from services.gateway.turn.events import Scored, Tick
from services.gateway.turn.history import FORGET_AFTER_S

MAX_SESSIONS = 64
_SWEEP_S = 60


class Sessions:
    def __init__(self, stages: Stages, config: Config) -> None:
        self._stages = stages
        self._config = config
        self._sessions: dict[str, Session] = {}

    def open(self, device: Device, resume: Resume | None) -> Session:
        """The session to resume if it is this device's, and otherwise a new one."""
        known = self._sessions.get(resume.session) if resume else None
        if known and known.device.id == device.id:
            return known
        if len(self._sessions) >= MAX_SESSIONS:
            self._make_room()
        session = Session(device, self._stages, self._config)
        self._sessions[session.id] = session
        return session

    def on_scores(self, scores: SpeechScores) -> None:
        session_id, _, stream = scores.stream.rpartition("/")
        if session := self._sessions.get(session_id):
            session.feed(Scored(int(stream), scores.offset, scores.scores))

    async def sweep(self) -> None:
        """Wipes idle conversations, also when no one comes back to them."""
        while True:
            await asyncio.sleep(_SWEEP_S)
            for session in list(self._sessions.values()):
                session.feed(Tick())
                if session.detached_at and time.monotonic() - session.detached_at >= FORGET_AFTER_S:
                    self._drop(session)

    def _make_room(self) -> None:
        left = [session for session in self._sessions.values() if session.detached_at]
        if not left:
            raise BadFrame("busy", f"{MAX_SESSIONS} sessions are open. Close one, and try again.")
        self._drop(min(left, key=lambda session: session.detached_at or 0))

    def _drop(self, session: Session) -> None:
        session.feed(Reset())
        del self._sessions[session.id]
