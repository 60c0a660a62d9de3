"""All of the gateway's sessions."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator

from common.config.live import LiveConfig
from common.household.history_limits import FORGET_AFTER_S
from common.messages.vad import RoomScores, SpeechScores
from common.protocol import BUSY, BadFrame, End, Hello, Reset
from services.gateway.alerts.board_view import BoardView
from services.gateway.auth.devices import Device, Devices
from services.gateway.session.journal import Journal
from services.gateway.session.session import Session, SessionDeps
from services.gateway.session.stages import StageClients
from services.gateway.session.sync_settings import synced_settings
from services.gateway.turn.events import Scored, Tick

MAX_SESSIONS = 64
_SWEEP_S = 60
_REFRESH_S = 1.0


class Sessions:
    """Opens, finds and expires sessions, and restores them from the journal at start."""

    def __init__(
        self,
        stages: StageClients,
        journal: Journal,
        live_config: LiveConfig,
        devices: Devices,
        on_end: Callable[[End], None],
    ) -> None:
        self._devices = devices
        self.board_view = BoardView(devices, self.connected_devices)
        self._deps = SessionDeps(
            stages, journal, live_config, self.board_view, self._has_room, on_end
        )
        self._sessions: dict[str, Session] = {}
        for entry, age_s in journal.read():
            self._add(entry.session, entry.device).restore(entry.conversation, age_s)

    def __iter__(self) -> Iterator[Session]:
        return iter(list(self._sessions.values()))

    def get(self, name: str) -> Session | None:
        return self._sessions.get(name)

    def connected_devices(self) -> set[str]:
        return {str(session.device.id) for session in self if not session.detached_at}

    def open(self, device: Device, hello: Hello) -> Session:
        """The session to resume if it is this device's, and otherwise a new one."""
        known = self._sessions.get(hello.resume.session) if hello.resume else None
        if not known or known.device.id != device.id:
            if len(self._sessions) >= MAX_SESSIONS:
                self._make_room()
            known = self._add(secrets.token_urlsafe(12), device)
        known.zone = hello.zone
        self._deps.live_config.reload()
        self._configure(known)
        known.sync_board()
        return known

    def refresh(self) -> None:
        """Ends the sessions of devices that are signed out, and tells the rest of new settings."""
        for session in self:
            if not (device := self._devices.get(session.device.id)):
                session.sign_out()
                self._drop(session)
            elif not session.detached_at:
                session.device = device
                self._devices.note_use(device.id)
                self._configure(session)

    async def keep_refreshing(self) -> None:
        """Picks up changes that raise no event, such as bedtime or an edit by the command line."""
        while True:
            await asyncio.sleep(_REFRESH_S)
            self.refresh()

    def on_scores(self, scores: SpeechScores | RoomScores) -> None:
        session_id, _, stream = scores.stream.rpartition("/")
        if not (session := self._sessions.get(session_id)):
            return
        if isinstance(scores, RoomScores):
            session.feed(scores.model_copy(update={"stream": stream}))
        else:
            session.feed(Scored(int(stream), scores.offset, scores.scores))

    async def sweep(self) -> None:
        """Wipes idle conversations, also when no one comes back to them."""
        while True:
            await asyncio.sleep(_SWEEP_S)
            for session in self:
                session.feed(Tick())
                if session.detached_at and time.monotonic() - session.detached_at >= FORGET_AFTER_S:
                    self._drop(session)

    def _configure(self, session: Session) -> None:
        own = self._devices.settings_of(session.device.id)
        session.configure(synced_settings(own, self._deps.live_config, session.zone))

    def _add(self, name: str, device: Device) -> Session:
        session = self._sessions[name] = Session(name, device, self._deps)
        return session

    def _has_room(self) -> bool:
        return (
            sum(session.holds_slot for session in self)
            < self._deps.live_config.at_start.gateway.max_turns
        )

    def _make_room(self) -> None:
        left = [session for session in self if session.detached_at]
        if not left:
            raise BadFrame(BUSY, f"{MAX_SESSIONS} sessions are open. Close one, and try again.")
        self._drop(min(left, key=lambda session: session.detached_at or 0))

    def _drop(self, session: Session) -> None:
        session.feed(Reset())
        self._deps.journal.delete(session.id)
        del self._sessions[session.id]
