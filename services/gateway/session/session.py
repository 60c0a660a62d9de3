"""The I/O around one conversation."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from common import protocol
from common.config.live import LiveConfig
from common.household.activity import Media
from common.messages import Priority
from common.messages.brain import Context, Prime, Think
from common.messages.gateway import TurnAnswered
from common.messages.tts import Synthesise
from common.messages.vad import MicFrame, RoomFrame
from common.speech.voice_library import FamilyVoice
from services.gateway.alerts.board_view import BoardView
from services.gateway.auth.devices import Device
from services.gateway.session.card_actions import CardActions
from services.gateway.session.journal import Journal, JournalEntry
from services.gateway.session.outbox import Outbox, Outgoing
from services.gateway.session.stages import StageClients
from services.gateway.turn import events
from services.gateway.turn.commands import (
    AbandonJob,
    Command,
    DropUnsentAudio,
    ReleaseJob,
    SaveSnapshot,
    ScoreAudio,
    StageRequest,
    StartJob,
)
from services.gateway.turn.conversation import Conversation
from services.gateway.turn.handsfree.arbiter import DeviceArbiter
from services.gateway.turn.jobs import NO_TURN
from services.gateway.turn.speaking.settings import SpeechSettings
from services.gateway.turn.state import ConversationSnapshot

log = logging.getLogger(__name__)

_TICK_S = 0.05
_REVOKED = "This device has been signed out. Pair it again."
_BUSY = "Inglenook is busy with other devices (see gateway.max_turns). Ask again in a moment."


@dataclass(frozen=True)
class SessionDeps:
    """What all of the gateway's sessions share."""

    stages: StageClients
    journal: Journal
    live_config: LiveConfig
    board_view: BoardView
    has_room: Callable[[], bool]  # whether `gateway.max_turns` allows one more
    on_end: Callable[[protocol.End], None]
    arbiter: DeviceArbiter = field(default_factory=DeviceArbiter)


class _Priming(NamedTuple):
    task: asyncio.Task[None]
    request: Prime


class _Running(NamedTuple):
    task: asyncio.Task[None]
    release: asyncio.Event


class Session:
    """Feeds events to a conversation and carries out its commands. It outlives its socket."""

    def __init__(self, name: str, device: Device, deps: SessionDeps) -> None:
        config = deps.live_config.at_start
        self.id = name
        self.device = device
        self.detached_at: float | None = time.monotonic()
        self._deps = deps
        self._log_words = config.logs.transcripts
        self.voice = FamilyVoice()  # of the latest turn
        self._conversation = Conversation(
            name,
            self._choose_speech,
            config.gateway.end_of_speech_ms,
            retry=config.gateway.retry,
            arbiter=deps.arbiter,
        )
        self._admitted: int | None = None  # the turn that holds one of `gateway.max_turns` slots
        self._counted: deque[int] = deque(maxlen=4)  # the last turns whose ends were reported
        self.zone: str | None = None
        self._settings: dict[str, Any] = {}
        self._board: events.BoardUpdated | None = None
        self._card_actions = CardActions(
            deps.stages.brain, self._card_action_context, self.feed, self._send
        )
        self._outbox: Outbox | None = None
        self._jobs: dict[int, _Running] = {}
        self._priming: _Priming | None = None
        self._next_tick: asyncio.TimerHandle | None = None

    @property
    def in_turn(self) -> bool:
        return self._conversation.is_active

    @property
    def is_busy(self) -> bool:
        return self.in_turn or self._conversation.hands_free.is_busy

    @property
    def holds_slot(self) -> bool:
        return self._admitted is not None and self.in_turn

    @property
    def wants_audio(self) -> bool:
        return self._conversation.wants_audio

    @property
    def is_hands_free(self) -> bool:
        return self._conversation.hands_free.modes.is_on

    @property
    def unscored_s(self) -> float:
        return self._conversation.hands_free.backlog_s

    @property
    def is_hearing(self) -> bool:
        return self._conversation.is_hearing

    @property
    def media(self) -> Media | None:
        return self._conversation.device.ongoing.media

    def has_delivered(self, key: str) -> bool:
        return key in self._conversation.notifications.delivered

    def sync_board(self) -> None:
        """Tells the device of any change in its timers and lists, or in what is ringing."""
        board = self._deps.board_view.view(str(self.device.id), time.time())
        if board and board is not self._board:
            earlier, self._board = self._board, board
            if board != earlier:
                self.feed(board)

    def act(self, frame: protocol.Act) -> None:
        self._card_actions.add(frame)

    def restore(self, saved: ConversationSnapshot, age_s: float) -> None:
        self.detached_at = time.monotonic() - age_s
        self._conversation.restore(saved, time.monotonic(), age_s)
        self._admitted = saved.turn.number if saved.turn else None

    def configure(self, settings: dict[str, Any]) -> None:
        if settings != self._settings:
            self._settings = settings
            self.feed(events.Configured(settings))

    def sign_out(self) -> None:
        if outbox := self._outbox:
            self.detach(outbox)
            outbox.clear()
            outbox.put(protocol.Error(code="unauthorized", message=_REVOKED, fatal=True))
            outbox.close(protocol.CLOSE_REFUSED)

    def attach(self, outbox: Outbox, hello: protocol.Hello) -> None:
        if self._outbox:
            self._outbox.close(protocol.CLOSE_REPLACED)
            self.detach(self._outbox)
        self._outbox, self.detached_at = outbox, None
        self.feed(events.Attached(hello.playback, hello.resume))

    def detach(self, outbox: Outbox) -> None:
        if outbox is self._outbox:
            self._outbox, self.detached_at = None, time.monotonic()
            self.feed(events.Detached())

    def feed(self, event: events.Event) -> None:
        for command in self._conversation.handle(event, time.monotonic()):
            self._execute(command)
        if self.is_busy and self._next_tick is None:
            self._next_tick = asyncio.get_running_loop().call_later(_TICK_S, self._tick)

    def _choose_speech(self) -> SpeechSettings:
        self._deps.live_config.reload()  # a turn may begin sooner after an edit than the watcher
        voices = self._deps.stages.voices
        self.voice = voices.assignments.of_device(self.device.id)
        serving = voices.chain.serving(self.voice)
        return SpeechSettings(
            phrases=voices.fillers.view(self.voice),
            pronunciations=self._deps.live_config.config().home.pronounce,
            backend=serving[0].name if serving else "",
        )

    def _tick(self) -> None:
        self._next_tick = None
        self.feed(events.Tick())

    def _execute(self, command: Command) -> None:
        match command:
            case ScoreAudio() | RoomFrame():
                self._send_to_vad(command)
            case SaveSnapshot(snapshot, forgot):
                entry = JournalEntry(session=self.id, device=self.device, conversation=snapshot)
                self._deps.journal.write(entry, forgot=forgot)
            case StartJob(job):
                release = asyncio.Event()
                self._jobs[job] = _Running(
                    asyncio.create_task(self._run(command, release)), release
                )
            case Prime():
                self._prime(command)
            case ReleaseJob(job):
                self._jobs[job].release.set()
            case AbandonJob(job):
                self._jobs.pop(job).task.cancel()
            case DropUnsentAudio(turn):
                if self._outbox:
                    self._outbox.drop_audio(turn)
            case _:
                self._send(command)

    def _send_to_vad(self, audio: ScoreAudio | RoomFrame) -> None:
        stream = f"{self.id}/{audio.stream}"
        if isinstance(audio, ScoreAudio):
            self._deps.stages.stt.send_ahead(audio.pcm)
        self._deps.stages.publisher.publish(
            audio.model_copy(update={"stream": stream})
            if isinstance(audio, RoomFrame)
            else MicFrame(stream=stream, offset=audio.offset, pcm=audio.pcm)
        )

    def _send(self, frame: Outgoing) -> None:
        self._log(frame)
        if isinstance(frame, protocol.Sync):
            frame = frame.model_copy(update={"now": time.time()})
        if self._outbox:
            self._outbox.put(frame)
        # `end` is sent again on a resume, and must be counted only once.
        if (
            isinstance(frame, protocol.End)
            and frame.turn not in self._counted
            and _was_asked(frame)
        ):
            self._counted.append(frame.turn)
            self._deps.on_end(frame)
            self._stop_priming()
        if isinstance(frame, protocol.End) and frame.turn == self._admitted:
            self._admitted = None
            if frame.outcome == "answered":
                self._deps.stages.publisher.publish(TurnAnswered())

    def _prime(self, request: Prime) -> None:
        earlier = self._priming
        if earlier and not earlier.task.done() and earlier.request.history == request.history:
            return
        self._stop_priming()
        if self._deps.has_room():
            asking = self._deps.stages.prime(request.model_copy(update={"session": self.id}))
            self._priming = _Priming(asyncio.create_task(asking), request)

    def _stop_priming(self) -> None:
        if self._priming:
            self._priming.task.cancel()
            self._priming = None

    def _admit(self, request: StageRequest) -> bool:
        """Whether a request may run. A turn's first takes a slot, which is kept to its end."""
        if request.turn in (self._admitted, NO_TURN) or isinstance(request, Synthesise):
            return True
        if not self._deps.has_room():
            return False
        if request.priority != Priority.BACKGROUND:
            self._admitted = request.turn
        return True

    async def _run(self, start: StartJob, release: asyncio.Event) -> None:
        origin: dict[str, object] = {"session": self.id}
        if isinstance(start.request, Think):
            origin["context"] = self._with_location(start.request.context)
        result: events.JobEvent = events.JobFailed(start.job, _BUSY, "busy")
        if self._admit(start.request):
            addressed = replace(start, request=start.request.model_copy(update=origin))
            result = await self._deps.stages.run(addressed, self.voice, self.feed, release)
        if self._jobs.pop(start.job, None):
            self.feed(result)

    def _card_action_context(self) -> Context:
        return self._with_location(self._conversation.context)

    def _with_location(self, context: Context) -> Context:
        device, board = str(self.device.id), self._deps.board_view
        place = {"device": device, "zone": self.zone, "rooms": board.rooms()}
        return context.model_copy(update=place | {"ringing": board.ringing(device, time.time())})

    def _log(self, frame: Outgoing) -> None:
        where = {"session": self.id, "device": self.device.name}
        if isinstance(frame, protocol.End):
            hidden = {"type"} if self._log_words else {"type", "text", "deed"}
            log.info("turn ended", extra=where | frame.model_dump(exclude=hidden))
        elif isinstance(frame, protocol.Heard) and frame.final and self._log_words:
            log.info("heard", extra=where | {"turn": frame.turn, "text": frame.text})
        elif isinstance(frame, protocol.Error) and frame.code in protocol.TURN_NOTES:
            log.warning(frame.message, extra=where | {"turn": frame.turn})


def _was_asked(end: protocol.End) -> bool:
    """False for a notification, and for a follow-up in which no one spoke."""
    return end.turn < protocol.FIRST_SERVER_TURN or end.route is not None
