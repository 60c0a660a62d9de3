"""One session's turns, one after another, and the history that joins them."""

from common.protocol import Ask, Cancel, Done, Error, Listen, Played, Ready, Reset, Sync
from services.gateway.turn import endpoint
from services.gateway.turn.commands import Command
from services.gateway.turn.events import (
    Attached,
    Detached,
    Event,
    JobEvent,
    JobFailed,
    MicAudio,
    Scored,
    Written,
)
from services.gateway.turn.history import FORGET_AFTER_S, History
from services.gateway.turn.orders import JOB_PATIENCE_S, Orders
from services.gateway.turn.playback import Playback
from services.gateway.turn.turn import Turn

_TOO_SLOW = f"A service gave no answer for {JOB_PATIENCE_S:g} s. See `inglenook status`."


class Conversation:
    def __init__(self, session: str, usual_wait_ms: int = endpoint.USUAL_WAIT_MS) -> None:
        self._session = session
        self._usual_wait_ms = usual_wait_ms
        self._orders = Orders()
        self._history = History()
        self._turn: Turn | None = None
        self._interrupted: tuple[int, Playback] | None = None  # its last report may come late
        self._next_turn = 1
        self._attached = False
        self._paced = True
        self._active_at = 0.0

    @property
    def has_deadline(self) -> bool:
        """Whether it needs frequent ticks."""
        return self._orders.has_jobs or (self._attached and self._in_turn)

    @property
    def _in_turn(self) -> bool:
        return self._turn is not None and self._turn.state != "idle"

    def handle(self, event: Event, now: float) -> list[Command]:
        self._orders.now = now
        if self.has_deadline:
            self._active_at = now
        elif now - self._active_at >= FORGET_AFTER_S:
            self._forget()
        self._dispatch(event)
        while (job := self._orders.overdue()) is not None:
            self._orders.abandon(job)
            if self._turn:
                self._turn.on_job(JobFailed(job, _TOO_SLOW))
        if self._turn:
            self._turn.advance(attached=self._attached)
        return self._orders.take()

    def _dispatch(self, event: Event) -> None:
        listening = self._turn.listening if self._turn else None
        match event:
            case Attached():
                self._attach(event)
            case Detached():
                self._detach()
            case Listen() | Ask():
                self._open(event)
            case Done() | Cancel() | Played():
                self._steer(event)
            case Reset():
                self._forget()
            case MicAudio() if listening:
                listening.on_audio(event.pcm)
            case Scored() if listening:
                listening.on_scores(event)
            case JobEvent():
                self._on_job(event)

    def _open(self, frame: Listen | Ask) -> None:
        if frame.turn < self._next_turn:
            self._refuse(frame.turn, f"has been used. Number the next one {self._next_turn}.")
            return
        if self._turn:
            self._cancel()
            self._interrupted = self._turn.number, self._turn.playback
        self._next_turn = frame.turn + 1
        self._active_at = self._orders.now
        key = frame.key or f"{self._session}:{frame.turn}"
        self._turn = Turn(frame.turn, key, self._orders, self._history, self._paced)
        if isinstance(frame, Ask):
            self._turn.ask(frame.text)
        else:
            self._turn.listen(self._usual_wait_ms)

    def _steer(self, frame: Done | Cancel | Played) -> None:
        turn = self._turn
        if frame.turn >= self._next_turn:
            self._refuse(frame.turn, f"is not open. Send listen or ask before {frame.type}.")
        elif turn is None or turn.number != frame.turn:
            if (
                isinstance(frame, Played)
                and self._interrupted
                and self._interrupted[0] == frame.turn
            ):
                self._interrupted[1].advance_to(frame.samples)
        elif isinstance(frame, Played):
            turn.on_played(frame)
        elif isinstance(frame, Cancel):
            self._cancel()
        elif turn.listening:
            turn.listening.on_done()

    def _on_job(self, event: JobEvent) -> None:
        if self._turn is None or not self._orders.is_open(event.job):
            return
        if isinstance(event, Written):
            self._orders.extend(event.job)
        else:
            self._orders.finish(event.job)
        self._turn.on_job(event)

    def _attach(self, event: Attached) -> None:
        self._attached, self._paced = True, event.paced
        theirs = event.resume.turn if event.resume else None
        lost = theirs is not None and theirs >= self._next_turn
        if theirs is not None and lost:
            self._next_turn = theirs
        self._orders.give(
            Ready(session=self._session, next_turn=self._next_turn, resend=lost),
            Sync(settings={"end_of_speech_ms": self._usual_wait_ms}),
        )
        if self._turn and event.resume and self._turn.number == theirs:
            self._turn.playback.paced = event.paced
            self._turn.resume(event.resume.received or 0)
        else:
            self._cancel()

    def _detach(self) -> None:
        self._attached = False
        if self._turn and self._turn.state == "listening":
            # Its audio is incomplete. The number is freed for the client to send it again.
            self._orders.abandon_all()
            self._next_turn = self._turn.number
            self._turn = None

    def _cancel(self) -> None:
        if self._turn and self._in_turn:
            self._turn.cancel()

    def _forget(self) -> None:
        self._cancel()
        self._history.forget()
        self._turn = self._interrupted = None

    def _refuse(self, turn: int, why: str) -> None:
        self._orders.give(Error(code="out_of_order", message=f"Turn {turn} {why}", turn=turn))
