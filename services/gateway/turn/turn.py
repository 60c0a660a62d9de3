"""One turn, from its tap or typed question to its `end` and the last of its playback."""

from common.messages import Answer, Priority, Think
from common.protocol import TURN_FAILED, End, Error, Heard, Outcome, Played, State, TurnState
from services.gateway.turn.commands import DropUnsentAudio
from services.gateway.turn.events import (
    Answered,
    JobEvent,
    JobFailed,
    Spoken,
    Transcribed,
    Written,
)
from services.gateway.turn.history import History
from services.gateway.turn.listening import Listening
from services.gateway.turn.orders import Orders
from services.gateway.turn.playback import Playback
from services.gateway.turn.speaking import Speaking

_APOLOGY = "Sorry, something went wrong. Please ask me again."
_ANSWER_DEADLINE_S = 180.0  # the longest answer from a slow model; silence is caught far sooner


class Turn:
    def __init__(
        self, number: int, key: str, orders: Orders, history: History, paced: bool
    ) -> None:
        self.number = number
        self.state: TurnState = "idle"
        self.listening: Listening | None = None
        self.playback = Playback(paced)
        self._key = key
        self._orders = orders
        self._history = history
        self._speaking = Speaking(number, orders, self.playback)
        self._question: str | None = None
        self._route: str | None = None
        self._failed = False
        self._memorable = True
        self._end: End | None = None
        self._closed_at: float | None = None
        self._timings: dict[str, int] = {}

    def listen(self, usual_wait_ms: int) -> None:
        self.listening = Listening(self.number, self._orders, usual_wait_ms)
        self._enter("listening")

    def ask(self, question: str) -> None:
        self._close()
        self._mark("heard_ms")
        self.listening = None
        self._question = question
        self._orders.give(Heard(turn=self.number, text=question, final=True))
        think = Think(
            turn=self.number,
            text=question,
            history=self._history.exchanges(),
            key=self._key,
            commit=True,
            stream=True,
            priority=Priority.URGENT,
            deadline_s=_ANSWER_DEADLINE_S,
        )
        self._orders.start(think)

    def cancel(self) -> None:
        self._orders.give(DropUnsentAudio(self.number))
        self._finish("cancelled", still_playing=False)

    def on_played(self, report: Played) -> None:
        if self.playback.advance_to(report.samples):
            self._speaking.note_progress()
        if self._end and (report.final or not self.playback.unplayed):
            self._enter("idle")

    def on_job(self, event: JobEvent) -> None:
        match event:
            case Transcribed() if self.listening:
                self.listening.on_transcribed(event)
            case Written():
                self._mark("first_text_ms")
                self._route = event.route
                self._speaking.write(event.text)
            case Answered():
                self._on_answer(event.answer)
            case Spoken():
                self._mark("first_audio_ms")
                self._enter("speaking")
                self._speaking.on_spoken(event)
            case JobFailed():
                self._on_failure(event)

    def resume(self, received: int) -> None:
        """Sends again whatever a client that holds `received` samples has missed."""
        self._orders.give(State(turn=self.number, state=self.state))
        if self._question:
            self._orders.give(Heard(turn=self.number, text=self._question, final=True))
        self._speaking.note_progress()
        if not self._end or self._end.outcome != "cancelled":
            self._speaking.send_again(received)
        if self._end:
            self._orders.give(self._end)

    def advance(self, *, attached: bool) -> None:
        if self.state == "idle":
            return
        if self.listening:
            self._advance_listening(self.listening)
        elif attached and self._speaking.stalled:
            self.cancel()
        elif not self._end:
            self._advance_speaking()

    def _advance_speaking(self) -> None:
        self._speaking.advance()
        if self._speaking.finished:
            outcome: Outcome = "failed" if self._failed else "answered"
            self._finish(outcome, still_playing=self.playback.unplayed > 0)

    def _advance_listening(self, listening: Listening) -> None:
        listening.advance()
        transcript = listening.transcript
        if transcript:
            self.ask(transcript)
        elif transcript is not None:
            self._finish("unheard", still_playing=False)
        elif listening.closed:
            self._close()

    def _on_answer(self, answer: Answer) -> None:
        self._route = answer.route
        if any(effect.kind == "forget" for effect in answer.effects):
            self._history.forget()
            self._memorable = False
        if answer.problem:
            self._report(answer.problem)
        self._speaking.end_text(cut_short=answer.cut_short)

    def _on_failure(self, failure: JobFailed) -> None:
        if self.listening and self.listening.is_caption(failure.job):
            return
        self._report(failure.reason)
        if self._speaking.owns(failure.job):
            self._finish("failed", still_playing=self.playback.unplayed > 0)
            return
        if self.listening:
            self._orders.abandon_all()
            self.listening = None
            self._close()
        self._speaking.write(f"\n{_APOLOGY}")
        self._speaking.end_text()

    def _report(self, problem: str) -> None:
        self._failed = True
        self._memorable = False
        self._orders.give(Error(code=TURN_FAILED, message=problem, turn=self.number))

    def _close(self) -> None:
        if self._closed_at is None:
            self._closed_at = self._orders.now
            self._enter("thinking")

    def _finish(self, outcome: Outcome, *, still_playing: bool) -> None:
        if not still_playing:
            self._enter("idle")
        if self._end:
            return
        self._orders.abandon_all()
        self.listening = None
        if self._question and self._memorable:
            self._history.remember(self._question, self.playback)
        self._mark("end_ms")
        self._end = End(
            turn=self.number,
            outcome=outcome,
            route=self._route,
            text=self.playback.sent_text,
            samples=self.playback.sent,
            timings=self._timings,
        )
        self._orders.give(self._end)

    def _enter(self, state: TurnState) -> None:
        if state != self.state:
            self.state = state
            self._orders.give(State(turn=self.number, state=state))

    def _mark(self, name: str) -> None:
        if self._closed_at is not None:
            self._timings.setdefault(name, round((self._orders.now - self._closed_at) * 1000))
