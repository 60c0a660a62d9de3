"""One turn: a question, its answer, and the playback of that answer."""

from common import protocol
from common.messages import Priority
from common.messages.brain import Answer, Prime, Think
from services.gateway.turn import events
from services.gateway.turn.commands import DropUnsentAudio
from services.gateway.turn.device import DeviceState
from services.gateway.turn.history import History
from services.gateway.turn.io import TurnIO
from services.gateway.turn.listening.listener import Listener
from services.gateway.turn.speaking.playback import SentPiece
from services.gateway.turn.speaking.reply import ReplyState
from services.gateway.turn.speaking.settings import SpeechSettings
from services.gateway.turn.speaking.speaker import ReplySpeaker
from services.gateway.turn.speculation import SpeculativeAnswer
from services.gateway.turn.state import Phase, TurnState
from services.gateway.turn.timing import Stage

_ANSWER_DEADLINE_S = 180.0  # for a slow model's longest answer; a stalled job times out far sooner

# After this long with no frame at all, blame the connection, not the microphone or the speaker.
_QUIET_MICROPHONE_S = 1.5
_QUIET_SPEAKER_S = 6.0  # longer than the time between two pings

# What the `state` frame calls each phase.
_STATE_NAMES: dict[Phase, protocol.StateName] = {
    Phase.NEW: "idle",
    Phase.LISTENING: "listening",
    Phase.TRANSCRIBING: "thinking",
    Phase.THINKING: "thinking",
    Phase.CHECKING: "checking",
    Phase.SPEAKING: "speaking",
    Phase.DRAINING: "speaking",
    Phase.DONE: "idle",
}
_HEARING = (Phase.LISTENING, Phase.TRANSCRIBING)
_ANSWERING = (Phase.THINKING, Phase.CHECKING, Phase.SPEAKING)


class Turn:
    """Moves a `TurnState` through its phases. It starts with `listen`, `ask` or `notify`."""

    def __init__(
        self,
        state: TurnState,
        io: TurnIO,
        history: History,
        device: DeviceState,
        speech: SpeechSettings,
    ) -> None:
        self.state = state
        self.listener: Listener | None = None  # only while listening or transcribing
        self._speculation: SpeculativeAnswer | None = None  # only while listening
        self._io = io
        self._history = history
        self._device = device
        self._speech = speech
        self._speaker = self._new_speaker(state.reply)
        self._think_job: int | None = None
        self._shown = protocol.Show(turn=state.number)
        # A turn from the journal is paused until its client says how much audio it has.
        self._awaits_resume = state.phase is not Phase.NEW
        if state.end:
            self._add_to_history()

    def listen(self, listener: Listener) -> None:
        self.listener, self.state.stopwatch = listener, listener.stopwatch
        self._enter(Phase.LISTENING)
        listener.assign_to(self.state.number)
        self._prime_model()

    def ask(self, question: str) -> None:
        if (early := self._speculation) and (early.has_failed or early.question != question):
            self._drop_speculation()
        self._close_question(Phase.THINKING)
        self._mark("heard_ms")
        self.state.question = question
        self._io.commands.emit(protocol.Heard(turn=self.state.number, text=question, final=True))
        if self._speculation:
            self._adopt(self._speculation)
        else:
            self._think_job = self._io.jobs.start(self._think_request(question))

    def notify(self, text: str) -> None:
        """Speaks without having been asked, as for a reminder."""
        self.state.question = f"({self.state.cause})"  # so that "say that again" finds it
        self._close_question(Phase.THINKING)
        self._speaker.write(text, ends_piece=False)
        self._speaker.end_text()

    def advance(self) -> None:
        """Does whatever has become due. It is called after every event."""
        if self._awaits_resume or not self.state.is_active:
            return
        if self.listener:
            self._advance_listening(self.listener)
        if self._speaker.playback_has_stalled:
            self.cancel()
        if self.state.phase in _ANSWERING:
            self._advance_speaking()
        if self.state.phase in (Phase.TRANSCRIBING, *_ANSWERING):
            self._speaker.fill_silence()

    def on_job(self, event: events.JobEvent) -> None:
        if isinstance(event, events.AnswerChunk) and event.text:
            self._mark("first_text_ms")
        elif isinstance(event, events.SpeechChunk | events.SpeechDone):
            self._mark("first_voice_ms")
        match event:
            case _ if self._speculation and self._speculation.owns(event.job):
                self._speculation.on_job(event)
            case events.Transcribed() if self.listener:
                self.listener.on_transcribed(event)
            case events.AnswerChunk():
                self.state.route = event.route
                self.state.emotion = self.state.emotion or event.emotion
                self._speaker.write(event.text, ends_piece=event.ends_piece)
            case events.CheckStarted() if self.state.phase is Phase.THINKING:
                self._enter(Phase.CHECKING)
                self._speaker.announce_check()
            case events.Answered():
                self._on_answer(event.answer)
            case events.SpeechChunk() | events.SpeechDone():
                self._speaker.on_speech(event)
            case events.JobFailed():
                self._on_failure(event)

    def before_retry(self, job: int) -> None:
        """Tells a restarted brain what has been said already, so that it goes on from there."""
        if self._speculation and job == self._speculation.think_job:
            self._io.jobs.update(job, said=self._speculation.speaker.restart_text())
        elif job == self._think_job:
            self._io.jobs.update(job, said=self._speaker.restart_text())

    def on_played(self, report: protocol.Played) -> None:
        state = self.state
        if state.playback.advance_to(report.samples):
            self._speaker.note_progress()
        if state.phase is Phase.DRAINING and (report.final or not state.playback.unplayed):
            self._enter(Phase.DONE)
            if state.was_answered and not state.is_notification:
                self._prime_model()  # now, or it would slow the hearing of the next question

    def cancel(self) -> None:
        self._drop_speculation()
        self._io.commands.emit(DropUnsentAudio(self.state.number))
        self._finish("cancelled", Phase.DONE)

    def extend_timeouts(self, quiet_s: float) -> None:
        """Keeps the turn open while its connection, silent for `quiet_s`, may be down."""
        if self.listener and quiet_s >= _QUIET_MICROPHONE_S:
            self.listener.wait_for_audio()
        if self.state.playback.unplayed and quiet_s >= _QUIET_SPEAKER_S:
            self._speaker.note_progress()

    def resume(self, received: int) -> None:
        """Sends again whatever was missed by a client that has `received` samples."""
        state, emit = self.state, self._io.commands.emit
        was_cancelled = state.end is not None and state.end.outcome == "cancelled"
        if self._awaits_resume and not state.end:
            self._restart_answer(received)
        self._awaits_resume = False
        if not was_cancelled and self._speaker.requeue_lost_audio(received):
            self._history.drop(state.playback)
            state.end = None
            state.phase = Phase.SPEAKING if state.playback.sent_text else Phase.THINKING
        emit(protocol.State(turn=state.number, state=_STATE_NAMES[state.phase]))
        if state.question and not state.is_notification:
            emit(protocol.Heard(turn=state.number, text=state.question, final=True))
            self._shown = protocol.Show(turn=state.number)
            self._show()
        if state.error:
            emit(state.error)
        self._speaker.note_progress()
        if not was_cancelled:
            self._speaker.resend(received)
        if state.end:
            emit(state.end)

    def free_audio(self) -> None:
        if self.state.end:
            self._speaker.free_audio()

    def _advance_listening(self, listener: Listener) -> None:
        listener.advance(for_a_skill=bool(self._speculation and self._speculation.is_for_a_skill))
        self.state.audio_cut_off = listener.audio_cut_off
        if transcript := listener.transcript:
            self.ask(transcript)
        elif transcript is not None:
            self._drop_speculation()
            self._speaker.end_text()
            self._finish("unheard", Phase.DONE)
        elif listener.is_closed:
            self._drop_speculation()
            self._close_question(Phase.TRANSCRIBING)
        else:
            self._speculate(listener.draft)

    def _speculate(self, draft: str | None) -> None:
        if self._speculation and self._speculation.question != draft:
            self._drop_speculation()
        if draft and not self._speculation:
            request, speaker = self._think_request(draft), self._new_speaker(ReplyState())
            self._speculation = SpeculativeAnswer(request, speaker, self._io.jobs)
        if self._speculation:
            self._speculation.advance()

    def _drop_speculation(self) -> None:
        if self._speculation:
            self._speculation.abandon()
            self._speculation = None

    def _adopt(self, speculation: SpeculativeAnswer) -> None:
        self._speculation = None
        self._speaker, self._think_job = speculation.speaker, speculation.think_job
        self._speaker.note_progress()
        self.state.reply = self._speaker.reply
        self.state.route, self.state.emotion = speculation.route, speculation.emotion
        if speculation.answer:
            self._on_answer(speculation.answer)
        else:
            self._io.jobs.release(speculation.think_job)

    def _close_question(self, phase: Phase) -> None:
        if self.state.phase in (Phase.NEW, Phase.LISTENING):
            if self.state.stopwatch.started_at is None:
                self.state.stopwatch.started_at = self._io.clock.now
            self._mark("closed_ms")
            self._speaker.note_progress()
        self._enter(phase)

    def _prime_model(self) -> None:
        history = self._history.exchanges()
        request = Prime(turn=self.state.number, history=history, priority=Priority.BACKGROUND)
        self._io.commands.emit(request)

    def _think_request(self, question: str) -> Think:
        return Think(
            turn=self.state.number,
            text=question,
            history=self._history.exchanges(),
            context=self._device.context(self._history.dialogue),
            key=self.state.key,
            commit=True,
            stream=True,
            said=self._speaker.restart_text(),
            priority=Priority.URGENT,
            deadline_s=_ANSWER_DEADLINE_S,
        )

    def _restart_answer(self, received: int) -> None:
        playback = self.state.playback
        if received > playback.sent:  # the journal fell behind, as it does on a full disk
            playback.add(SentPiece("", received - playback.sent, "filler"))
        if not self.state.reply.text_is_complete:
            self._think_job = self._io.jobs.start(self._think_request(self.state.question or ""))

    def _on_answer(self, answer: Answer) -> None:
        state = self.state
        state.route, state.asked_at, state.cards = answer.route, answer.asked_at, answer.cards
        state.action = protocol.ActionSummary.of(answer)
        state.emotion = state.emotion or (None if answer.ok else "puzzled")
        if answer.dialogue is not None:
            self._history.dialogue = answer.dialogue
        for effect in answer.effects:
            self._device.apply(effect)
            if effect.kind == "forget":
                self._history.forget()
                state.keep_in_history = False
        self._speech.delivery = self._device.delivery
        if answer.problem:
            self._report_error(protocol.TURN_FAILED, answer.problem)
        self._speaker.end_text()

    def _advance_speaking(self) -> None:
        self._show()
        if self._speaker.synthesise_next():
            self._mark("first_audio_ms")
            self._enter(Phase.SPEAKING)
        self._speaker.send_due_audio()
        if self._speaker.has_sent_everything:
            answered: protocol.Outcome = "answered" if self.state.question else "unheard"
            phase = Phase.DRAINING if self.state.playback.unplayed else Phase.DONE
            self._finish("failed" if self.state.error else answered, phase)

    def _show(self) -> None:
        show = protocol.Show(
            turn=self.state.number, emotion=self.state.emotion, cards=self.state.cards
        )
        if show != self._shown:
            self._shown = show
            self._io.commands.emit(show)

    def _on_failure(self, failure: events.JobFailed) -> None:
        if self.listener and self.listener.is_caption(failure.job):
            return
        is_busy = failure.code == "busy"
        self._report_error(protocol.BUSY if is_busy else protocol.TURN_FAILED, failure.reason)
        if self._speaker.owns(failure.job):
            self._io.jobs.abandon_all(self.state.number)
            self._speaker.end_without_a_voice()
            return
        if self.listener:
            self._drop_speculation()
            self._io.jobs.abandon_all(self.state.number)
            self._close_question(Phase.THINKING)
        self._speaker.end_with("busy" if is_busy else "apology")

    def _report_error(self, code: protocol.ErrorCode, message: str) -> None:
        self.state.keep_in_history = False
        if self.state.error is None:  # later errors only follow from the first
            self.state.error = protocol.Error(code=code, message=message, turn=self.state.number)
            self._io.commands.emit(self.state.error)

    def _finish(self, outcome: protocol.Outcome, phase: Phase) -> None:
        state = self.state
        self._enter(phase)
        if state.end:
            return
        self._io.jobs.abandon_all(state.number)
        self._add_to_history()
        self._mark("end_ms")
        state.end = protocol.End(
            turn=state.number,
            outcome=outcome,
            route=state.route,
            text=state.playback.sent_text,
            samples=state.playback.sent,
            timings=dict(state.stopwatch.timings),
            deed=state.action,
        )
        self._io.commands.emit(state.end)

    def _add_to_history(self) -> None:
        if self.state.question and self.state.keep_in_history:
            self._history.add(self.state.question, self.state.asked_at, self.state.playback)

    def _enter(self, phase: Phase) -> None:
        if _STATE_NAMES[phase] != _STATE_NAMES[self.state.phase]:
            self._io.commands.emit(
                protocol.State(turn=self.state.number, state=_STATE_NAMES[phase])
            )
        self.state.phase = phase
        if phase not in _HEARING:
            self.listener = None

    def _mark(self, stage: Stage) -> None:
        self.state.stopwatch.mark(stage, self._io.clock.now)

    def _new_speaker(self, reply: ReplyState) -> ReplySpeaker:
        return ReplySpeaker(self.state.number, self._io, reply, self.state.playback, self._speech)
