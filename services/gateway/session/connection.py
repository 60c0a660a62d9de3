"""The gateway's side of one client's socket."""

import asyncio
from collections.abc import Callable

from common import protocol
from common.audio import SAMPLE_BYTES
from services.gateway.auth.devices import Device
from services.gateway.auth.errors import NOT_PAIRED
from services.gateway.session.microphone import MicrophoneInput
from services.gateway.session.outbox import Outbox
from services.gateway.session.rate_limiter import RateLimiter
from services.gateway.session.registry import Sessions
from services.gateway.session.session import Session

_MOST_UNSCORED_S = 10.0
_SCORE_WAIT_S = 0.02


class ClientConnection:
    """Parses a client's frames, enforces its limits, and passes the frames to its session."""

    def __init__(self, sessions: Sessions, identify: Callable[[str | None], Device | None]) -> None:
        self.outbox = Outbox()
        self._sessions = sessions
        self._identify = identify
        self._session: Session | None = None
        self._mic = MicrophoneInput(protocol.MIN_RATE)
        self._mic_turn = -1
        self._limiter = RateLimiter()

    @property
    def greeted(self) -> bool:
        return self._session is not None

    async def receive(self, data: str | bytes) -> None:
        """Handles one frame. It waits first if the client is sending too fast."""
        try:
            frame = data if isinstance(data, bytes) else _parse(data)
        except protocol.BadFrame as fault:
            frame = None
            self.refuse(fault)
        self._limiter.frames.spend(1)
        await self._throttle(frame)
        if self.outbox.closed.is_set():
            return
        try:
            if self._session is None:
                self._greet(frame)
            elif isinstance(frame, bytes):
                self._on_audio(self._session, frame)
            elif frame:
                self._on_frame(self._session, frame)
        except protocol.BadFrame as fault:
            self.refuse(fault)

    def refuse(self, fault: protocol.BadFrame) -> None:
        """Before hello, a fault is fatal. After it, only the one frame is lost."""
        fatal = not self.greeted
        self.outbox.put(
            protocol.Error(code=fault.code, message=str(fault), fatal=fatal, turn=fault.turn)
        )
        if fatal:
            self.outbox.close(protocol.CLOSE_REFUSED)

    def close(self) -> None:
        if self._session:
            self._session.detach(self.outbox)

    async def _throttle(self, frame: protocol.ClientFrame | bytes | None) -> None:
        await self._limiter.frames.wait()
        session, audio = self._session, self._limiter.audio
        while session and session.unscored_s > _MOST_UNSCORED_S:  # noqa: ASYNC110 - it is rare
            await asyncio.sleep(_SCORE_WAIT_S)
        if session is None or not audio.is_spent:
            return
        if isinstance(frame, protocol.Listen) and session.is_hearing:
            # This question is about to be replaced, so work on it during the wait is wasted.
            session.feed(protocol.Cancel(turn=self._mic_turn))
            await audio.wait()
        # Wait only between questions, and only while another device needs the machine.
        elif isinstance(frame, protocol.Listen) or (
            isinstance(frame, bytes) and not session.wants_audio
        ):
            await audio.wait(
                lambda: any(one.in_turn for one in self._sessions if one is not session)
            )

    def _greet(self, hello: protocol.ClientFrame | bytes | None) -> None:
        if not isinstance(hello, protocol.Hello):
            raise protocol.BadFrame("out_of_order", "The first frame must be hello.")
        device = self._identify(hello.token)
        if device is None:
            raise protocol.BadFrame("unauthorized", NOT_PAIRED)
        self._mic = MicrophoneInput(hello.rate)
        self._session = self._sessions.open(device, hello)
        self._session.attach(self.outbox, hello)

    def _on_audio(self, session: Session, pcm: bytes) -> None:
        self._limiter.audio.spend(len(pcm) / SAMPLE_BYTES / self._mic.rate)
        if len(pcm) > protocol.MAX_AUDIO_FRAME:
            limit = f"{protocol.MAX_AUDIO_FRAME:,} bytes"
            raise protocol.BadFrame("too_large", f"An audio frame holds at most {limit}. Split it.")
        if len(pcm) % SAMPLE_BYTES:
            raise protocol.BadFrame(
                "bad_frame", "An audio frame is PCM16, so its size must be even."
            )
        if not (session.wants_audio or session.is_hands_free):
            self._mic.skip(pcm)
        elif session.is_busy or not self._mic.buffer(pcm):
            session.feed(self._mic.feed(pcm))

    def _on_frame(self, session: Session, frame: protocol.ClientFrame) -> None:
        if self._mic.has_buffered:
            session.feed(self._mic.feed())
        match frame:
            case protocol.Hello():
                raise protocol.BadFrame("out_of_order", "Send hello only once on a socket.")
            case protocol.Ping():
                self.outbox.put(protocol.Pong())
                session.feed(frame)
            case protocol.Played() if session.is_hands_free:
                session.feed(self._mic.locate(frame))
                session.feed(frame)
            case protocol.Act():
                session.act(frame)
            case _:
                if isinstance(frame, protocol.Listen) and frame.turn > self._mic_turn:
                    self._mic_turn = frame.turn
                    self._mic.flush()  # what it holds is from before the tap
                elif isinstance(frame, protocol.Done) and frame.turn >= self._mic_turn:
                    session.feed(self._mic.flush())
                session.feed(frame)


def _parse(text: str) -> protocol.ClientFrame | None:
    if len(text) > protocol.MAX_TEXT_FRAME:
        limit = f"{protocol.MAX_TEXT_FRAME:,} characters"
        raise protocol.BadFrame("too_large", f"A text frame holds at most {limit}. Shorten it.")
    return protocol.parse(text, protocol.CLIENT_FRAMES)
