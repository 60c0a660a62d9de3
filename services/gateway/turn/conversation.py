"""One session's turns, one after another, and the history that joins them."""

import math
from typing import Any

from common.household.activity import Media
from common.household.history_limits import FORGET_AFTER_S
from common.messages.brain import Context, Effect
from common.messages.tts import Synthesise
from common.messages.vad import RoomScores
from common.protocol import (
    FIRST_SERVER_TURN,
    Ask,
    Begin,
    Cancel,
    Done,
    End,
    Error,
    Heard,
    Listen,
    Mic,
    Piece,
    PieceEnd,
    Ping,
    Played,
    Ready,
    ReplyAudio,
    Reset,
    State,
    Sync,
)
from services.gateway.turn.commands import Command, SaveSnapshot, StartJob
from services.gateway.turn.connection import ConnectionMonitor
from services.gateway.turn.device import DeviceState
from services.gateway.turn.events import (
    Answered,
    Attached,
    BoardUpdated,
    CardActionDone,
    ClientEvent,
    Configured,
    Detached,
    Event,
    JobEvent,
    JobFailed,
    MicAudio,
    Notification,
    PlayedAt,
    Progress,
    Scored,
)
from services.gateway.turn.handsfree.arbiter import DeviceArbiter
from services.gateway.turn.handsfree.controller import HandsFree, TurnStart
from services.gateway.turn.history import History
from services.gateway.turn.jobs import NO_TURN, Orders
from services.gateway.turn.listening import endpointing
from services.gateway.turn.listening.listener import Listener
from services.gateway.turn.notifications import NotificationScheduler
from services.gateway.turn.speaking.playback import Playback
from services.gateway.turn.speaking.settings import SpeechSettings
from services.gateway.turn.state import ConversationSnapshot
from services.gateway.turn.stopwatch import Stopwatch
from services.gateway.turn.turn import Turn

_SAME_TAP_S = 2.0  # the page cancels a reply, and opens the next turn once its microphone is on
_KEEP_SOUND_S = 60.0  # a finished reply takes 3 MB a minute, and a late resume can have it remade


class Conversation:
    def __init__(
        self,
        session: str,
        manner: SpeechSettings,
        usual_wait_ms: int = endpointing.USUAL_WAIT_MS,
        *,
        retry: bool = True,
        contest: DeviceArbiter | None = None,
    ) -> None:
        self._session = session
        self._manner = manner
        self._settings: dict[str, Any] = {"end_of_speech_ms": usual_wait_ms}
        self._orders = Orders(retry=retry)
        self._history = History()
        self._link = ConnectionMonitor()
        self._backdrop = DeviceState()
        self._tellings = NotificationScheduler()
        self.hands_free = HandsFree(self._orders, self._backdrop, contest or DeviceArbiter())
        self._lost_question: int | None = None
        self._cut_short_at = -math.inf
        self._turn: Turn | None = None
        self._interrupted: tuple[int, Playback] | None = None  # its last report may come late
        self._next_turn = 1
        self._paced = True
        self._active_at = 0.0

    def restore(self, saved: ConversationSnapshot, now: float, age_s: float) -> None:
        """Takes up where an earlier gateway was, `age_s` ago."""
        self._orders.now, self._active_at = now, now - saved.idle_s - age_s
        self._next_turn, self._history = saved.next_turn, History(saved.history, saved.dialogue)
        self._manner.delivery, self._backdrop.ongoing = saved.delivery, saved.ongoing
        self._tellings = NotificationScheduler(saved.next_server_turn, saved.told)
        self._lost_question = saved.lost_question
        if saved.turn:
            self._turn = self._new_turn(saved.turn.number, saved.turn.key, saved.turn.playback)
            self._turn.restore(saved.turn, age_s)

    @property
    def is_active(self) -> bool:
        """Whether its turn needs frequent ticks."""
        has_jobs = self._turn is not None and self._orders.has_jobs(self._turn.number)
        return has_jobs or (self._link.attached and self._in_turn)

    @property
    def wants_audio(self) -> bool:
        return self._turn is not None and self._turn.state == "listening"

    @property
    def is_hearing(self) -> bool:
        """From the tap until the transcript."""
        return self._turn is not None and self._turn.listening is not None

    @property
    def media(self) -> Media | None:
        return self._backdrop.ongoing.media

    @property
    def context(self) -> Context:
        return self._backdrop.context(self._manner.delivery, self._history.dialogue)

    def has_delivered(self, key: str) -> bool:
        return key in self._tellings.told

    @property
    def _in_turn(self) -> bool:
        return self._turn is not None and self._turn.state != "idle"

    def handle(self, event: Event, now: float) -> list[Command]:
        self._orders.now, wipes, ongoing = now, self._history.wipes, self._backdrop.ongoing
        if self.is_active:
            self._active_at = now
        elif now - self._active_at >= FORGET_AFTER_S:
            self._forget()
        elif self._turn and now - self._active_at >= _KEEP_SOUND_S:
            self._turn.shed_sound()
        if self._turn:
            self._turn.allow_for_link(self._link.quiet_s(now))
        if isinstance(event, ClientEvent):
            self._link.hear(now, ping=isinstance(event, Ping))
        elif isinstance(event, Configured):
            self._settings = event.settings
            self.hands_free.configure(self._settings)
        self._dispatch(event)
        self._advance()
        self._tellings.follow(self._turn, now)
        forgot, moved_on = self._history.wipes > wipes, self._backdrop.ongoing != ongoing
        if self._link.attached and (
            forgot or moved_on or isinstance(event, Configured | BoardUpdated)
        ):
            self._orders.give(self._sync())
        commands = self._orders.take()
        for audio in (one for one in commands if isinstance(one, ReplyAudio)):
            self.hands_free.on_sent(audio, self._paced)
        if forgot or moved_on or _must_be_kept(event) or any(map(_must_be_kept, commands)):
            commands.insert(0, SaveSnapshot(self._snapshot(), forgot))
        return commands

    def _advance(self) -> None:
        while failure := self._orders.give_up_one(NO_TURN):
            self.hands_free.on_job(failure)
        self.hands_free.listen(self._turn)
        if self._turn:
            while failure := self._orders.give_up_one(self._turn.number):
                self._turn.on_job(failure)
            self._turn.advance()
        if opening := self.hands_free.opening(self._turn):
            self._begin(opening)
        self.hands_free.duck()
        self._orders.send_retries()

    def _sync(self) -> Sync:
        return self._backdrop.sync(self._settings, self._history.exchanges())

    def _snapshot(self) -> ConversationSnapshot:
        turn = self._turn
        saved = turn.snapshot() if turn else None
        unsaved = turn if turn and not saved else None
        return ConversationSnapshot(
            next_turn=unsaved.number if unsaved and not unsaved.cause else self._next_turn,
            lost_question=unsaved.number if unsaved and unsaved.cause else self._lost_question,
            idle_s=self._orders.now - self._active_at,
            history=self._history.exchanges(less=turn.playback if turn else None),
            turn=saved,
            dialogue=self._history.dialogue,
            delivery=self._manner.delivery,
            ongoing=self._backdrop.ongoing,
            next_server_turn=self._tellings.next_turn,
            told=self._tellings.told,
        )

    def _dispatch(self, event: Event) -> None:
        match event:
            case Attached():
                self._attach(event)
            case Detached():
                self._link.attached = False
                if self.wants_audio:
                    self._unopen()
                self.hands_free.configure(self._settings, Mic(mode="tap"))
            case Listen() | Ask():
                self._open(event)
            case Done() | Cancel() | Played():
                self._steer(event)
            case Reset():
                self._forget()
                self._backdrop.apply(Effect(kind="forget"))
            case Mic():
                self.hands_free.configure(self._settings, event)
            case MicAudio() | Scored() | RoomScores() | PlayedAt():
                self._hear(event)
            case JobEvent():
                self._on_job(event)
            case _:
                self._from_the_house(event)

    def _hear(self, event: MicAudio | Scored | RoomScores | PlayedAt) -> None:
        listening = self._turn.listening if self._turn else None
        if listening and isinstance(event, Scored):
            listening.on_scores(event)
        elif listening and isinstance(event, MicAudio) and not self.hands_free.feeds(listening):
            listening.on_audio(event.pcm)
        self.hands_free.hear(event)

    def _from_the_house(self, event: Event) -> None:
        is_free = self._link.attached and not self._in_turn
        match event:
            case BoardUpdated():
                self._backdrop.board = event
            case Notification() if is_free and self._tellings.may_begin(
                event.key, self._orders.now
            ):
                self._tell(event)
            case CardActionDone(answer):
                for effect in answer.effects:
                    self._backdrop.apply(effect)
                    if effect.kind == "say" and is_free:
                        self._tell(
                            Notification(
                                f"notice:{self._tellings.next_turn}", "notice", answer.text
                            )
                        )

    def _tell(self, telling: Notification) -> None:
        self._active_at = self._orders.now
        number = self._tellings.begin(telling.key)
        self._turn = self._new_turn(number, telling.key, Playback(self._paced))
        self._turn.tell(telling.cause, telling.text)

    def _was_opened(self, turn: int) -> bool:
        return turn < (self._next_turn if turn < FIRST_SERVER_TURN else self._tellings.next_turn)

    def _new_turn(self, number: int, key: str, playback: Playback) -> Turn:
        return Turn(
            number, key, self._orders, self._history, playback, self._manner, self._backdrop
        )

    def _open(self, frame: Listen | Ask) -> None:
        if frame.turn < self._next_turn:
            self._refuse(frame.turn, f"has been used. Number the next one {self._next_turn}.")
            return
        self.hands_free.dismiss()
        self._next_turn = frame.turn + 1
        turn = self._take_over(frame.turn, frame.key)
        if isinstance(frame, Ask):
            turn.ask(frame.text)
            return
        wait_ms, attention = self._settings["end_of_speech_ms"], self.hands_free.tap_attention
        turn.listen(
            Listener(turn.number, self._orders, Stopwatch(self._orders), wait_ms, attention)
        )

    def _begin(self, opening: TurnStart) -> None:
        turn = self._take_over(self._tellings.take_number(), None)
        turn.cause, pre_roll_ms = opening.cause, opening.pre_roll_ms
        self._orders.assign(turn.number)
        self._orders.give(
            Begin(turn=turn.number, key=turn.key, cause=turn.cause, pre_roll_ms=pre_roll_ms)
        )
        turn.listen(opening.listening)
        turn.advance()

    def _take_over(self, number: int, key: str | None) -> Turn:
        if self._turn:
            self._cancel()
            self._interrupted = self._turn.number, self._turn.playback
        self._backdrop.interrupted = self._orders.now - self._cut_short_at <= _SAME_TAP_S
        self._active_at, self._lost_question = self._orders.now, None
        key = key or f"{self._session}:{number}"
        self._turn = self._new_turn(number, key, Playback(self._paced))
        return self._turn

    def _unopen(self) -> None:
        """The turn's audio is incomplete. Its number is freed for the client to send it again."""
        if turn := self._turn:
            self._orders.abandon_all(turn.number)
            self._history.drop(turn.playback)
            self._turn = None
            if turn.cause:
                self._lost_question = turn.number
            else:
                self._next_turn = turn.number

    def _steer(self, frame: Done | Cancel | Played) -> None:
        turn = self._turn
        if not self._was_opened(frame.turn):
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
            self.hands_free.hand_over_the_rest()
            turn.listening.on_done()

    def _on_job(self, event: JobEvent) -> None:
        if not self._orders.is_with_worker(event.job):
            return
        turn = None if self._orders.turn_of(event.job) == NO_TURN else self._turn
        result: JobEvent | None = event
        if isinstance(event, Progress):
            self._orders.extend(event.job)
        elif isinstance(event, JobFailed):
            result = self._orders.fail(event)
        else:
            self._orders.finish(event.job)
        if result:
            (turn or self.hands_free).on_job(result)
        elif turn:
            turn.before_retry(event.job)

    def _attach(self, event: Attached) -> None:
        self._link.attach(self._orders.now)
        self._tellings.wait_for_a_lull(self._orders.now)
        self._paced = event.paced
        theirs = event.resume.turn if event.resume else None
        received = (event.resume.received if event.resume else None) or 0
        turn = self._turn if self._turn and self._turn.number == theirs else None
        if turn and turn.cut_off and not received:
            self._unopen()
        lost = theirs is not None and self._next_turn <= theirs < FIRST_SERVER_TURN
        if theirs is not None and lost:
            self._next_turn = theirs
        resend = lost or (theirs is not None and theirs == self._lost_question)
        self._orders.give(
            Ready(session=self._session, next_turn=self._next_turn, resend=resend), self._sync()
        )
        if turn and not resend:
            turn.playback.paced = event.paced
            turn.resume(received)
            return
        self._cancel()
        if theirs is not None and not lost:  # it was forgotten, and its client still waits for it
            self._orders.give(
                End(turn=theirs, outcome="cancelled", route=None, text="", samples=0, timings={})
            )

    def _cancel(self) -> None:
        if self._turn and self._in_turn:
            if not self._turn.listening:
                self._cut_short_at = self._orders.now
            self._turn.cancel()
            self._tellings.follow(self._turn, self._orders.now)

    def _forget(self) -> None:
        self._cancel()
        self._history.forget()
        self._turn = self._interrupted = None
        self._active_at = self._orders.now

    def _refuse(self, turn: int, why: str) -> None:
        self._orders.give(Error(code="out_of_order", message=f"Turn {turn} {why}", turn=turn))


def _must_be_kept(happening: Event | Command) -> bool:
    """Whether a later gateway would go wrong by not knowing of it."""
    match happening:
        case Heard(final=True) | Played(final=True) | State(state="idle"):
            return True
        case StartJob(request=Synthesise()):  # so that the next gateway asks for the same piece
            return True
    return isinstance(happening, Attached | Detached | Begin | Answered | Piece | PieceEnd | End)
