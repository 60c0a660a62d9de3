"""One turn, from its tap or typed question to its `end` and the last of its playback."""

from copy import deepcopy

from common.messages import Priority
from common.messages.brain import Answer, Prime, Think
from common.protocol import (
    BUSY,
    LISTENING_CAUSES,
    TURN_FAILED,
    ActionSummary,
    Begin,
    Cause,
    End,
    Error,
    ErrorCode,
    Heard,
    Outcome,
    Played,
    State,
    TurnState,
)
from services.gateway.turn.commands import DropUnsentAudio
from services.gateway.turn.device import DeviceState
from services.gateway.turn.events import (
    AnswerChunk,
    Answered,
    CheckStarted,
    JobEvent,
    JobFailed,
    SpeechChunk,
    SpeechDone,
    Transcribed,
)
from services.gateway.turn.history import History
from services.gateway.turn.jobs import Orders
from services.gateway.turn.listening.listener import Listener
from services.gateway.turn.screen import Screen
from services.gateway.turn.speaking.playback import Playback, SentPiece
from services.gateway.turn.speaking.settings import SpeechSettings
from services.gateway.turn.speaking.speaker import ReplySpeaker
from services.gateway.turn.speculation import Guess
from services.gateway.turn.state import TurnSnapshot
from services.gateway.turn.stopwatch import Stopwatch

_ANSWER_DEADLINE_S = 180.0  # the longest answer from a slow model; silence is caught far sooner

# Past these, it is the link that is silent, and not the microphone or the speaker.
_QUIET_MICROPHONE_S = 1.5
_QUIET_SPEAKER_S = 6.0  # longer than the time between two pings


class Turn:
    def __init__(
        self,
        number: int,
        key: str,
        orders: Orders,
        history: History,
        playback: Playback,
        manner: SpeechSettings,
        backdrop: DeviceState,
    ) -> None:
        self.number = number
        self.key = key
        self.cause: Cause | None = None  # of one that the server began
        self.state: TurnState = "idle"
        self.listening: Listener | None = None
        self.playback = playback
        self.cut_off = False  # its audio stopped coming, perhaps because the link had died
        self.deed: ActionSummary | None = None
        self._backdrop = backdrop
        self._orders = orders
        self._history = history
        self._manner = manner
        self._speaking = ReplySpeaker(number, orders, playback, manner)
        self._screen = Screen(number, orders)
        self._question: str | None = None
        self._asked_at = ""
        self._think_job: int | None = None
        self._route: str | None = None
        self._problem: Error | None = None
        self._memorable = True
        self._end: End | None = None
        self._guess: Guess | None = None
        self._stopwatch = Stopwatch(orders)
        self._restored = False  # and waiting to learn how much its client holds

    def snapshot(self) -> TurnSnapshot | None:
        """None while it is only audio, which the client keeps and will send again."""
        if self.listening:
            return None
        playback = deepcopy(self.playback)
        if playback.has_open_piece and not self._end:  # it is still waiting, too
            playback.take_back(playback.sent - playback.pieces[-1].samples)
        return TurnSnapshot(
            number=self.number,
            key=self.key,
            cause=self.cause,
            state=self.state,
            question=self._question,
            route=self._route,
            problem=self._problem,
            memorable=self._memorable,
            waited_s=self._stopwatch.elapsed_s,
            timings=self._stopwatch.timings,
            playback=playback,
            speaking=self._speaking.snapshot(),
            end=self._end,
            asked_at=self._asked_at,
            shown=self._screen.wanted,
            deed=self.deed,
        )

    def restore(self, saved: TurnSnapshot, age_s: float) -> None:
        self.state, self._question, self._route = saved.state, saved.question, saved.route
        self._problem, self._memorable, self.cause = saved.problem, saved.memorable, saved.cause
        self._asked_at, self._screen.wanted = saved.asked_at, saved.shown or self._screen.wanted
        self.deed = saved.deed
        self._stopwatch.timings, self._end, self._restored = saved.timings, saved.end, True
        if saved.waited_s is not None:
            self._stopwatch.start(saved.waited_s + age_s)
        self._speaking.restore(saved.speaking)
        if self._end:
            self._remember()

    def listen(self, listening: Listener) -> None:
        self.listening, self._stopwatch = listening, listening.stopwatch
        self._enter("listening")
        listening.become(self.number)
        self._prime()

    def ask(self, question: str) -> None:
        self._close()
        self._stopwatch.mark("heard_ms")
        self.listening = None
        self._question = question
        self._orders.give(Heard(turn=self.number, text=question, final=True))
        if self._guess and (self._guess.failed or self._guess.words != question):
            self._drop_guess()
        guess, self._guess = self._guess, None
        if guess is None:
            self._think_job = self._orders.start(self._think())
        elif guess.answer:
            self._on_answer(guess.answer)
        else:
            self._orders.release(self._think_job)

    def tell(self, cause: Cause, text: str) -> None:
        self.cause = cause
        self._question = f"({cause})"  # for the history, so that "say that again" works
        self._orders.give(Begin(turn=self.number, key=self.key, cause=cause))
        self._close()
        self._speaking.write(text, ends_piece=False)
        self._speaking.end_text()

    @property
    def is_telling(self) -> bool:
        return self.cause is not None and self.cause not in LISTENING_CAUSES

    @property
    def was_answered(self) -> bool:
        """And all of the answer was played."""
        return bool(self._end and self._end.outcome == "answered" and not self.playback.unplayed)

    @property
    def was_heard(self) -> bool:
        return self._problem is None and bool(self.playback.heard_text)

    def cancel(self) -> None:
        self._drop_guess()
        self._orders.give(DropUnsentAudio(self.number))
        self._finish("cancelled", still_playing=False)

    def on_played(self, report: Played) -> None:
        if self.playback.advance_to(report.samples):
            self._speaking.note_progress()
        if self._end and (report.final or not self.playback.unplayed) and self.state != "idle":
            self._enter("idle")
            if self.was_answered and not self.is_telling:
                self._prime()  # or it would slow the hearing of the next question

    def on_job(self, event: JobEvent) -> None:
        match event:
            case Transcribed() if self.listening:
                self.listening.on_transcribed(event)
            case AnswerChunk():
                if event.text:
                    self._stopwatch.mark("first_text_ms")
                self._route = event.route
                self._screen.feel(event.emotion)
                self._speaking.write(event.text, ends_piece=event.ends_piece)
            case CheckStarted() if self.state == "thinking":
                self._enter("checking")
                self._speaking.announce_check()
            case Answered() if self._guess:
                self._guess.answer = event.answer
                if not event.answer.effects:  # they may change how it is to be said
                    self._speaking.end_text()
            case Answered():
                self._on_answer(event.answer)
            case SpeechChunk() | SpeechDone():
                self._stopwatch.mark("first_voice_ms")
                self._speaking.on_sound(event.sound, is_last=isinstance(event, SpeechDone))
            case JobFailed():
                self._on_failure(event)

    def before_retry(self, job: int) -> None:
        if job == self._think_job:
            self._orders.amend(job, self._think())

    def allow_for_link(self, quiet_s: float) -> None:
        """Holds off the deadlines that would blame the client for a link that is dead."""
        if self.listening and quiet_s >= _QUIET_MICROPHONE_S:
            self.listening.wait_for_audio()
        if self.playback.unplayed and quiet_s >= _QUIET_SPEAKER_S:
            self._speaking.note_progress()

    def resume(self, received: int) -> None:
        """Sends again whatever a client that holds `received` samples has missed."""
        cancelled = self._end is not None and self._end.outcome == "cancelled"
        if self._restored and not self._end:
            self._go_on(received)
        self._restored = False
        if not cancelled and self._speaking.take_back(received):
            self._history.drop(self.playback)
            self._end, self.state = None, "speaking" if self.playback.sent_text else "thinking"
        self._orders.give(State(turn=self.number, state=self.state))
        if self._question and not self.is_telling:
            self._orders.give(Heard(turn=self.number, text=self._question, final=True))
            self._screen.send(again=True)
        if self._problem:
            self._orders.give(self._problem)
        self._speaking.note_progress()
        if not cancelled:
            self._speaking.send_again(received)
        if self._end:
            self._orders.give(self._end)

    def shed_sound(self) -> None:
        if self._end:
            self._speaking.shed_sound()

    def advance(self) -> None:
        if self.state == "idle" or self._restored:
            return
        if self.listening:
            self._advance_listening(self.listening)
        if self._speaking.stalled:
            self.cancel()
        elif not self._end and not self.listening:
            self._advance_speaking()
        if self.state != "listening" and not self._end:
            self._speaking.fill_silence()

    def _prime(self) -> None:
        history = self._history.exchanges()
        self._orders.give(Prime(turn=self.number, history=history, priority=Priority.BACKGROUND))

    def _think(self) -> Think:
        return Think(
            turn=self.number,
            text=self._guess.words if self._guess else self._question or "",
            history=self._history.exchanges(),
            context=self._backdrop.context(self._manner.delivery, self._history.dialogue),
            key=self.key,
            commit=True,
            held=self._guess is not None,
            stream=True,
            said=self._speaking.resume_text(),
            priority=Priority.URGENT,
            deadline_s=_ANSWER_DEADLINE_S,
        )

    def _go_on(self, received: int) -> None:
        if received > self.playback.sent:  # the journal fell behind, as it does on a full disk
            self.playback.add(SentPiece("", received - self.playback.sent, "filler"))
        if not self._speaking.text_over:
            self._think_job = self._orders.start(self._think())

    def _advance_speaking(self) -> None:
        self._screen.send()
        if self._speaking.make():
            self._stopwatch.mark("first_audio_ms")
            self._enter("speaking")
        self._speaking.advance()
        if self._speaking.finished:
            answered: Outcome = "answered" if self._question else "unheard"
            outcome: Outcome = "failed" if self._problem else answered
            self._finish(outcome, still_playing=self.playback.unplayed > 0)

    def _advance_listening(self, listening: Listener) -> None:
        listening.advance(for_a_skill=self._route not in (None, "llm"))
        self.cut_off = listening.cut_off
        transcript = listening.transcript
        if transcript:
            self.ask(transcript)
        elif transcript is not None:
            self._drop_guess()
            self._speaking.end_text()
            self._finish("unheard", still_playing=False)
        elif listening.closed:
            self._drop_guess()
            self._close()
        else:
            self._follow_draft(listening.draft)

    def _follow_draft(self, words: str | None) -> None:
        if self._guess and self._guess.words != words:
            self._drop_guess()
        if words and not self._guess:
            self._guess = Guess(words)
            self._think_job = self._orders.start(self._think())
        if self._guess and not self._guess.failed:
            self._speaking.make()

    def _drop_guess(self) -> None:
        if self._guess:
            self._orders.abandon(self._think_job)
            self._speaking.stop_making()
            self._speaking = ReplySpeaker(self.number, self._orders, self.playback, self._manner)
            self._guess = self._route = None
            self._screen.clear()

    def _on_answer(self, answer: Answer) -> None:
        self._route, self._asked_at = answer.route, answer.asked_at
        self.deed = ActionSummary.of(answer)
        self._screen.take(answer)
        if answer.dialogue is not None:
            self._history.dialogue = answer.dialogue
        for effect in answer.effects:
            if effect.kind == "deliver":
                self._manner.delivery = effect.delivery
            elif effect.kind == "forget":
                self._history.forget()
                self._memorable = False
            self._backdrop.apply(effect)
        if answer.problem:
            self._report(TURN_FAILED, answer.problem)
        self._speaking.end_text()

    def _on_failure(self, failure: JobFailed) -> None:
        if self.listening and self.listening.is_caption(failure.job):
            return
        if self._guess and (failure.job == self._think_job or self._speaking.owns(failure.job)):
            self._guess.failed = True  # it is asked afresh if the turn closes
            return
        busy = failure.code == "busy"
        self._report(BUSY if busy else TURN_FAILED, failure.reason)
        if self._speaking.owns(failure.job):
            self._orders.abandon_all(self.number)
            self._speaking.end_with_no_voice()
            return
        if self.listening:
            self._drop_guess()
            self._orders.abandon_all(self.number)
            self.listening = None
            self._close()
        self._speaking.end_with("busy" if busy else "apology")

    def _report(self, code: ErrorCode, message: str) -> None:
        self._memorable = False
        if self._problem is None:  # the first is the cause
            self._problem = Error(code=code, message=message, turn=self.number)
            self._orders.give(self._problem)

    def _close(self) -> None:
        if self.state in ("idle", "listening"):
            if self._stopwatch.elapsed_s is None:
                self._stopwatch.start()
            self._stopwatch.mark("closed_ms")
            self._speaking.note_progress()
            self._enter("thinking")

    def _finish(self, outcome: Outcome, *, still_playing: bool) -> None:
        if not still_playing:
            self._enter("idle")
        if self._end:
            return
        self._orders.abandon_all(self.number)
        self.listening = None
        self._remember()
        self._stopwatch.mark("end_ms")
        self._end = End(
            turn=self.number,
            outcome=outcome,
            route=self._route,
            text=self.playback.sent_text,
            samples=self.playback.sent,
            timings=dict(self._stopwatch.timings),
            deed=self.deed,
        )
        self._orders.give(self._end)

    def _remember(self) -> None:
        if self._question and self._memorable:
            self._history.remember(self._question, self._asked_at, self.playback)

    def _enter(self, state: TurnState) -> None:
        if state != self.state:
            self.state = state
            self._orders.give(State(turn=self.number, state=state))
