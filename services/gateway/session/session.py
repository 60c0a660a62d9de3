"""Carries out a conversation's commands, and brings it their results."""

import asyncio
import logging
import secrets
import time

from common.config import Config
from common.messages import Context, MicFrame, Think
from common.protocol import CLOSE_REPLACED, TURN_FAILED, End, Error, Heard, Hello
from services.gateway.auth.devices import Device
from services.gateway.session.outbox import Outbox, Outgoing
from services.gateway.session.stages import Stages
from services.gateway.turn.commands import (
    AbandonJob,
    Command,
    DropUnsentAudio,
    ScoreAudio,
    StartJob,
)
from services.gateway.turn.conversation import Conversation
from services.gateway.turn.events import Attached, Detached, Event, Tick

log = logging.getLogger(__name__)

_TICK_S = 0.05


class Session:
    """It outlives its socket, so that a client can resume it."""

    def __init__(self, device: Device, stages: Stages, config: Config) -> None:
        self.id = secrets.token_urlsafe(12)
        self.device = device
        self.detached_at: float | None = time.monotonic()
        self._stages = stages
        self._log_words = config.logs.transcripts
        self._conversation = Conversation(self.id, config.gateway.end_of_speech_ms)
        self._context = Context()
        self._outbox: Outbox | None = None
        self._jobs: dict[int, asyncio.Task[None]] = {}
        self._next_tick: asyncio.TimerHandle | None = None

    def attach(self, outbox: Outbox, hello: Hello) -> None:
        if self._outbox:
            self._outbox.close(CLOSE_REPLACED)
            self.detach(self._outbox)
        self._outbox, self.detached_at = outbox, None
        self._context = Context(device=str(self.device.id), zone=hello.zone)
        self.feed(Attached(hello.playback, hello.resume))

    def detach(self, outbox: Outbox) -> None:
        if outbox is self._outbox:
            self._outbox, self.detached_at = None, time.monotonic()
            self.feed(Detached())

    def feed(self, event: Event) -> None:
        for command in self._conversation.handle(event, time.monotonic()):
            self._carry_out(command)
        if self._conversation.has_deadline and self._next_tick is None:
            self._next_tick = asyncio.get_running_loop().call_later(_TICK_S, self._tick)

    def _tick(self) -> None:
        self._next_tick = None
        self.feed(Tick())

    def _carry_out(self, command: Command) -> None:
        match command:
            case ScoreAudio(stream, offset, pcm):
                frame = MicFrame(stream=f"{self.id}/{stream}", offset=offset, pcm=pcm)
                self._stages.microphones.publish(frame)
            case StartJob(job):
                self._jobs[job] = asyncio.create_task(self._run(command))
            case AbandonJob(job):
                self._jobs.pop(job).cancel()
            case DropUnsentAudio(turn):
                if self._outbox:
                    self._outbox.drop_audio(turn)
            case _:
                self._log(command)
                if self._outbox:
                    self._outbox.put(command)

    async def _run(self, start: StartJob) -> None:
        origin: dict[str, object] = {"session": self.id}
        if isinstance(start.request, Think):
            origin["context"] = self._context
        result = await self._stages.run(
            start.job, start.request.model_copy(update=origin), self.feed
        )
        if self._jobs.pop(start.job, None):
            self.feed(result)

    def _log(self, frame: Outgoing) -> None:
        where = {"session": self.id, "device": self.device.name}
        if isinstance(frame, End):
            hidden = {"type"} if self._log_words else {"type", "text"}
            log.info("turn ended", extra=where | frame.model_dump(exclude=hidden))
        elif isinstance(frame, Heard) and frame.final and self._log_words:
            log.info("heard", extra=where | {"turn": frame.turn, "text": frame.text})
        elif isinstance(frame, Error) and frame.code == TURN_FAILED:
            log.warning(frame.message, extra=where | {"turn": frame.turn})
