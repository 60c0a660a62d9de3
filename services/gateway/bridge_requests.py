"""Serves requests from the bridge and the command line, which belong to no session."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from common.bus.jobs import Job
from common.bus.requester import RequestFailed
from common.bus.worker import Worker
from common.lang.en.phrases import PhraseAudio
from common.messages import Chunk, Priority, Reply, Request
from common.messages.brain import Answer, Think
from common.messages.stt import Transcribe, Transcript
from common.messages.tts import PrepareVoice, Speech, SpeechPart, Synthesise, VoicePrepared
from services.gateway.preemption import Preempted, run_preemptibly
from services.gateway.session.registry import Sessions
from services.gateway.session.stages import StageClients

T = TypeVar("T")

_POLL_S = 0.1
_DEADLINE_S = 60.0  # the worker uses this to decide that its engine has hung


class BridgeRequests:
    """Passes requests on to STT, the brain and the voices. Background work is preempted."""

    def __init__(self, stages: StageClients, sessions: Sessions) -> None:
        self._stages = stages
        self._sessions = sessions
        self._foreground = 0
        # One background job runs at a time, or the low-priority LLM would get no CPU.
        self._background_lock = asyncio.Lock()

    def serve_on(self, worker: Worker) -> None:
        worker.on(Transcribe, self.transcribe)
        worker.on(Think, self.think)
        worker.on(PrepareVoice, self.prepare)
        worker.on(Synthesise, self.speak)

    async def transcribe(self, request: Transcribe, _: Job) -> Transcript:
        step = request.model_copy(update={"deadline_s": _DEADLINE_S})
        return await self._run(request, partial(self._stages.stt.call, step, Transcript))

    async def think(self, request: Think, job: Job) -> Answer:
        context = request.context.model_copy(update={"rooms": self._sessions.board_view.rooms()})

        def forward(chunk: Reply) -> None:
            if isinstance(chunk, Chunk):
                job.emit(chunk)

        asked = request.model_copy(update={"context": context})
        return await self._run(request, partial(self._stages.brain.call, asked, Answer, forward))

    async def prepare(self, request: PrepareVoice, _: Job) -> VoicePrepared:
        await self._run(request, partial(self._stages.voices.prepare, request.voice))
        return VoicePrepared()

    async def speak(self, request: Synthesise, job: Job) -> Speech:
        """Streams speech. Background speech is sent only when whole, since it may start again."""
        voices, held = self._stages.voices, bytearray()
        is_background = request.priority == Priority.BACKGROUND

        def on_part(sound: PhraseAudio) -> None:
            if not is_background:
                job.emit(SpeechPart(pcm=sound.pcm))
            else:
                held[:] = held + sound.pcm if sound.continues else sound.pcm

        # At background priority Kokoro uses its slower path, which also takes longer to cancel.
        step = {"priority": min(request.priority, Priority.NORMAL), "deadline_s": _DEADLINE_S}
        voice = voices.assignments.named(request.voice)
        saying = partial(voices.chain.speak, request.model_copy(update=step), voice, on_part)
        rest = await self._run(request, saying)
        return Speech(pcm=bytes(held if rest.continues else b"") + rest.pcm, link=rest.voice)

    async def _run(self, request: Request, work: Callable[[], Awaitable[T]]) -> T:
        if request.priority == Priority.BACKGROUND:
            async with self._background_lock:
                return await self._run_when_idle(work)
        self._foreground += 1
        try:
            return await work()
        finally:
            self._foreground -= 1

    async def _run_when_idle(self, work: Callable[[], Awaitable[T]]) -> T:
        while self._is_busy():  # noqa: ASYNC110 - turns end in many ways
            await asyncio.sleep(_POLL_S)
        try:
            return await run_preemptibly(work(), self._is_busy)
        except Preempted:
            raise RequestFailed("unavailable", "The house is busy. Try again in a while.") from None

    def _is_busy(self) -> bool:
        return bool(self._foreground) or any(session.in_turn for session in self._sessions)
