"""One session's turns, one after another. `Conversation.handle` is the way in for every event."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from common import protocol
from common.household.history_limits import FORGET_AFTER_S
from common.messages.brain import Context, Effect
from common.messages.tts import Synthesise
from common.messages.vad import RoomScores
from services.gateway.turn import events
from services.gateway.turn.commands import Command, SaveSnapshot, StartJob
from services.gateway.turn.connection import ConnectionMonitor
from services.gateway.turn.device import DeviceState
from services.gateway.turn.handsfree.arbiter import DeviceArbiter
from services.gateway.turn.handsfree.controller import HandsFree, TurnStart, TurnView
from services.gateway.turn.history import History
from services.gateway.turn.io import TurnIO
from services.gateway.turn.jobs import NO_TURN
from services.gateway.turn.listening import endpointing
from services.gateway.turn.listening.listener import Listener
from services.gateway.turn.notifications import NotificationScheduler
from services.gateway.turn.speaking.playback import Playback
from services.gateway.turn.speaking.settings import SpeechSettings
from services.gateway.turn.state import ConversationSnapshot, Phase, TurnState
from services.gateway.turn.turn import Turn

_SAME_TAP_S = 2.0  # one tap cancels a reply, and opens the next turn once the microphone is on
_KEEP_AUDIO_S = 60.0  # a finished reply takes 3 MB a minute; a later resume synthesises it again


class Conversation:
    """Opens and numbers the turns, routes each event, and says when to save a snapshot."""

    def __init__(
        self,
        session: str,
        choose_speech: Callable[[], SpeechSettings],
        usual_wait_ms: int = endpointing.USUAL_WAIT_MS,
        *,
        retry: bool = True,
        arbiter: DeviceArbiter | None = None,
    ) -> None:
        """`choose_speech` is called once for each turn, before the turn does anything."""
        self._session = session
        self._choose_speech = choose_speech
        self._settings: dict[str, Any] = {"end_of_speech_ms": usual_wait_ms}
        self._io = TurnIO(retry=retry)
        self._clock = self._io.clock
        self._history = History()
        self._connection = ConnectionMonitor()
        self.device = DeviceState()
        self.notifications = NotificationScheduler()
        self.hands_free = HandsFree(
            self._clock,
            self._io.commands,
            self.device,
            arbiter or DeviceArbiter(),
            lambda wait_ms, policy: Listener(self._io, wait_ms, policy),
        )
        self._turn: Turn | None = None
        self._previous: TurnState | None = None  # its last `played` report may come late
        self._next_turn, self._next_server_turn = 1, protocol.FIRST_SERVER_TURN
        self._lost_question: int | None = None
        self._paced = True
        self._active_at = 0.0
        self._interrupted_at = -math.inf

    @property
    def is_active(self) -> bool:
        """Whether a turn is under way, and so needs frequent ticks."""
        has_jobs = self._turn and self._io.jobs.of_turn(self._turn.state.number)
        return bool(has_jobs) or (self._connection.is_attached and self._in_turn)

    @property
    def wants_audio(self) -> bool:
        return self._turn is not None and self._turn.state.phase is Phase.LISTENING

    @property
    def is_hearing(self) -> bool:
        """True from the tap until the transcript."""
        return self._turn is not None and self._turn.listener is not None

    @property
    def context(self) -> Context:
        return self.device.context(self._history.dialogue)

    @property
    def _in_turn(self) -> bool:
        return self._turn is not None and self._turn.state.is_active

    def handle(self, event: events.Event, now: float) -> list[Command]:
        """Applies one event, and returns the commands that follow from it, in order."""
        self._clock.now, resets, ongoing = now, self._history.resets, self.device.ongoing
        self._expire(now)
        if isinstance(event, events.ClientEvent):
            self._connection.note_frame(now, is_ping=isinstance(event, protocol.Ping))
        self._dispatch(event)
        self._advance()
        forgot = self._history.resets > resets
        has_changed = forgot or self.device.ongoing != ongoing
        needs_sync = has_changed or isinstance(event, events.Configured | events.BoardUpdated)
        if needs_sync and self._connection.is_attached:
            self._io.commands.emit(self._sync())
        commands = self._io.commands.drain()
        for audio in (one for one in commands if isinstance(one, protocol.ReplyAudio)):
            self.hands_free.on_reply_audio(audio, self._paced)
        if has_changed or _needs_snapshot(event) or any(map(_needs_snapshot, commands)):
            commands.insert(0, SaveSnapshot(self._snapshot(), forgot))
        return commands

    def restore(self, saved: ConversationSnapshot, now: float, age_s: float) -> None:
        """Takes over from an earlier gateway, which saved the snapshot `age_s` ago."""
        clock_shift = now - age_s - saved.saved_at
        self._clock.now, self._active_at = now, saved.active_at + clock_shift
        self._next_turn, self._next_server_turn = saved.next_turn, saved.next_server_turn
        self._lost_question = saved.lost_question
        self._history = History(saved.history, saved.dialogue)
        self.device.delivery, self.device.ongoing = saved.delivery, saved.ongoing
        self.notifications = NotificationScheduler(saved.delivered)
        if saved.turn:
            if saved.turn.stopwatch.started_at is not None:
                saved.turn.stopwatch.started_at += clock_shift
            self._run(saved.turn)

    def _snapshot(self) -> ConversationSnapshot:
        turn = self._turn.state if self._turn else None
        next_turn, lost_question = self._next_turn, self._lost_question
        # A question that is still only audio is not saved. The client will send it again.
        if turn and self.is_hearing and turn.cause:
            lost_question = turn.number
        elif turn and self.is_hearing:
            next_turn = turn.number
        return ConversationSnapshot(
            saved_at=self._clock.now,
            active_at=self._active_at,
            next_turn=next_turn,
            next_server_turn=self._next_server_turn,
            lost_question=lost_question,
            history=self._history.exchanges(without=turn.playback if turn else None),
            turn=turn.snapshot() if turn and not self.is_hearing else None,
            dialogue=self._history.dialogue,
            delivery=self.device.delivery,
            ongoing=self.device.ongoing,
            delivered=self.notifications.delivered,
        )

    def _expire(self, now: float) -> None:
        if self.is_active:
            self._active_at = now
        elif now - self._active_at >= FORGET_AFTER_S:
            self._forget()
        elif self._turn and now - self._active_at >= _KEEP_AUDIO_S:
            self._turn.free_audio()
        if self._turn:
            self._turn.extend_timeouts(self._connection.quiet_s(now))

    def _dispatch(self, event: events.Event) -> None:
        match event:
            case events.Attached():
                self._attach(event)
            case events.Detached():
                self._detach()
            case protocol.Listen() | protocol.Ask():
                self._open_client_turn(event)
            case protocol.Done() | protocol.Cancel() | protocol.Played():
                self._on_turn_frame(event)
            case protocol.Reset():
                self._forget()
                self.device.apply(Effect(kind="forget"))
            case protocol.Mic():
                self.hands_free.configure(self._settings, event)
            case events.MicAudio() | events.Scored() | RoomScores() | events.PlayedAt():
                self._on_microphone(event)
            case events.JobEvent():
                self._on_job(event)
            case _:
                self._on_household_event(event)

    def _advance(self) -> None:
        jobs = self._io.jobs
        while failure := jobs.pop_timed_out(NO_TURN):
            self.hands_free.on_job(failure)
        self.hands_free.process_audio(self._turn_view())
        if self._turn:
            while failure := jobs.pop_timed_out(self._turn.state.number):
                self._turn.on_job(failure)
            self._turn.advance()
        if start := self.hands_free.poll(self._turn_view()):
            self._open_hands_free_turn(start)
        self.hands_free.update_ducking()
        jobs.send_retries()
        self.notifications.observe(self._turn.state if self._turn else None, self._clock.now)

    def _turn_view(self) -> TurnView:
        if not self._turn:
            return TurnView()
        state = self._turn.state
        return TurnView(
            number=state.number,
            playback=state.playback,
            is_active=state.is_active,
            is_hearing=self.is_hearing,
            is_speaking=state.phase in (Phase.SPEAKING, Phase.DRAINING),
            by_tap=state.cause is None,
            is_notification=state.is_notification,
            was_answered=state.was_answered,
            action=state.action.action if state.action else "",
        )

    def _sync(self) -> protocol.Sync:
        return self.device.sync(self._settings, self._history.exchanges())

    def _on_microphone(self, event: events.MicrophoneEvent) -> None:
        listener = self._turn.listener if self._turn else None
        if listener and isinstance(event, events.Scored):
            listener.on_scores(event)
        elif (
            listener and isinstance(event, events.MicAudio) and not self.hands_free.feeds(listener)
        ):
            listener.on_audio(event.pcm)
        self.hands_free.on_microphone(event)

    def _on_household_event(self, event: events.Event) -> None:
        is_free = self._connection.is_attached and not self._in_turn
        match event:
            case events.Configured():
                self._settings = event.settings
                self.hands_free.configure(self._settings)
            case events.BoardUpdated():
                self.device.board = event
            case events.Notification() if is_free and self.notifications.is_due(
                event.key, self._clock.now
            ):
                self._notify(event)
            case events.CardActionDone(answer):
                for effect in answer.effects:
                    self.device.apply(effect)
                    if effect.kind == "say" and is_free:
                        key = f"notice:{self._next_server_turn}"
                        self._notify(events.Notification(key, "notice", answer.text))

    def _on_turn_frame(self, frame: protocol.Done | protocol.Cancel | protocol.Played) -> None:
        turn, previous = self._turn, self._previous
        unused = (
            self._next_turn if frame.turn < protocol.FIRST_SERVER_TURN else self._next_server_turn
        )
        if frame.turn >= unused:
            self._refuse(frame.turn, f"is not open. Send listen or ask before {frame.type}.")
        elif turn is None or turn.state.number != frame.turn:
            if isinstance(frame, protocol.Played) and previous and previous.number == frame.turn:
                previous.playback.advance_to(frame.samples)
        elif isinstance(frame, protocol.Played):
            turn.on_played(frame)
        elif isinstance(frame, protocol.Cancel):
            self._cancel()
        elif turn.listener:
            self.hands_free.flush_question()
            turn.listener.on_done()

    def _on_job(self, event: events.JobEvent) -> None:
        jobs = self._io.jobs
        if not jobs.is_running(event.job):
            return
        turn = None if event.job in jobs.of_turn(NO_TURN) else self._turn
        if result := jobs.record(event):
            (turn or self.hands_free).on_job(result)
        elif turn:
            turn.before_retry(event.job)

    def _open_client_turn(self, frame: protocol.Listen | protocol.Ask) -> None:
        if frame.turn < self._next_turn:
            self._refuse(frame.turn, f"has been used. Number the next one {self._next_turn}.")
            return
        self.hands_free.drop_candidate()
        self._next_turn = frame.turn + 1
        self._interrupt()
        turn = self._new_turn(frame.turn, frame.key)
        if isinstance(frame, protocol.Ask):
            turn.ask(frame.text)
        else:
            wait_ms = self._settings["end_of_speech_ms"]
            turn.listen(Listener(self._io, wait_ms, self.hands_free.tap_policy))

    def _open_hands_free_turn(self, start: TurnStart) -> None:
        self._interrupt()
        turn = self._open_server_turn(start.cause, pre_roll_ms=start.pre_roll_ms)
        turn.listen(start.listener)
        turn.advance()

    def _notify(self, notification: events.Notification) -> None:
        self.notifications.note_attempt(notification.key)
        self._open_server_turn(notification.cause, notification.key).notify(notification.text)

    def _open_server_turn(
        self, cause: protocol.Cause, key: str | None = None, pre_roll_ms: int = 0
    ) -> Turn:
        number, self._next_server_turn = self._next_server_turn, self._next_server_turn + 1
        turn = self._new_turn(number, key, cause)
        begin = protocol.Begin(
            turn=number, key=turn.state.key, cause=cause, pre_roll_ms=pre_roll_ms
        )
        self._io.commands.emit(begin)
        return turn

    def _new_turn(self, number: int, key: str | None, cause: protocol.Cause | None = None) -> Turn:
        self._active_at = self._clock.now
        key, playback = key or f"{self._session}:{number}", Playback(self._paced)
        return self._run(
            TurnState(number=number, key=key, phase=Phase.NEW, playback=playback, cause=cause)
        )

    def _run(self, state: TurnState) -> Turn:
        speech = replace(self._choose_speech(), delivery=self.device.delivery)
        self._turn = Turn(state, self._io, self._history, self.device, speech)
        return self._turn

    def _interrupt(self) -> None:
        """Makes way for a new question."""
        if self._turn:
            self._cancel()
            self._previous = self._turn.state
        self.device.interrupted = self._clock.now - self._interrupted_at <= _SAME_TAP_S
        self._lost_question = None

    def _discard_question(self) -> None:
        """Drops a turn whose audio is incomplete, so that the client can send it again."""
        if self._turn:
            state, self._turn = self._turn.state, None
            self._io.jobs.abandon_all(state.number)
            self._history.drop(state.playback)
            if state.cause:
                self._lost_question = state.number
            else:
                self._next_turn = state.number

    def _attach(self, event: events.Attached) -> None:
        self._connection.attach(self._clock.now)
        self.notifications.postpone(self._clock.now)
        self._paced = event.paced
        awaited = event.resume.turn if event.resume else None
        received = (event.resume.received if event.resume else None) or 0
        turn = self._turn if self._turn and self._turn.state.number == awaited else None
        if turn and turn.state.audio_cut_off and not received:
            self._discard_question()
        never_arrived = (
            awaited is not None and self._next_turn <= awaited < protocol.FIRST_SERVER_TURN
        )
        if awaited is not None and never_arrived:
            self._next_turn = awaited
        resend = never_arrived or (awaited is not None and awaited == self._lost_question)
        ready = protocol.Ready(session=self._session, next_turn=self._next_turn, resend=resend)
        self._io.commands.emit(ready, self._sync())
        if turn and not resend:
            turn.state.playback.paced = event.paced
            turn.resume(received)
            return
        self._cancel()
        if awaited is not None and not never_arrived:  # it is forgotten, but the client waits
            self._io.commands.emit(
                protocol.End(
                    turn=awaited, outcome="cancelled", route=None, text="", samples=0, timings={}
                )
            )

    def _detach(self) -> None:
        self._connection.is_attached = False
        if self.wants_audio:
            self._discard_question()
        self.hands_free.configure(self._settings, protocol.Mic(mode="tap"))

    def _cancel(self) -> None:
        if self._turn and self._in_turn:
            if not self.is_hearing:
                self._interrupted_at = self._clock.now
            self._turn.cancel()
            self.notifications.observe(self._turn.state, self._clock.now)

    def _forget(self) -> None:
        self._cancel()
        self._history.forget()
        self._turn = self._previous = None
        self._active_at = self._clock.now

    def _refuse(self, turn: int, why: str) -> None:
        self._io.commands.emit(
            protocol.Error(code="out_of_order", message=f"Turn {turn} {why}", turn=turn)
        )


def _needs_snapshot(change: events.Event | Command) -> bool:
    """Whether the next gateway would go wrong if it did not know of this."""
    match change:
        case (
            protocol.Heard(final=True) | protocol.Played(final=True) | protocol.State(state="idle")
        ):
            return True
        case StartJob(request=Synthesise()):  # so that the next gateway asks for the same piece
            return True
    return isinstance(
        change,
        events.Attached
        | events.Detached
        | protocol.Begin
        | events.Answered
        | protocol.Piece
        | protocol.PieceEnd
        | protocol.End,
    )
