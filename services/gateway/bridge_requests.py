"""Work for the bridge and the command line, which belongs to no session. A batch gives way."""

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

_WAIT_S = 0.1
_STEP_S = 60.0  # for a worker, whose patience with a hung engine goes by it


class BridgeRequests:
    def __init__(self, stages: StageClients, sessions: Sessions) -> None:
        self._stages = stages
        self._sessions = sessions
        self._for_people = 0
        # Batches take turns, or the language model, which yields the CPU, would never get any.
        self._one_step = asyncio.Lock()

    def serve_on(self, worker: Worker) -> None:
        worker.on(Transcribe, self.transcribe)
        worker.on(Think, self.think)
        worker.on(PrepareVoice, self.prepare)
        worker.on(Synthesise, self.speak)

    async def transcribe(self, request: Transcribe, _: Job) -> Transcript:
        step = request.model_copy(update={"deadline_s": _STEP_S})
        return await self._run(request, partial(self._stages.stt.call, step, Transcript))

    async def think(self, request: Think, job: Job) -> Answer:
        placed = request.context.model_copy(update={"rooms": self._sessions.board_view.rooms()})

        def forward(chunk: Reply) -> None:
            if isinstance(chunk, Chunk):
                job.emit(chunk)

        asked = request.model_copy(update={"context": placed})
        return await self._run(request, partial(self._stages.brain.call, asked, Answer, forward))

    async def prepare(self, request: PrepareVoice, _: Job) -> VoicePrepared:
        await self._run(request, partial(self._stages.voices.choices.prepare, request.voice))
        return VoicePrepared()

    async def speak(self, request: Synthesise, job: Job) -> Speech:
        """A batch's piece is passed on only once it is whole, since it may have to start again."""
        voices, held = self._stages.voices, bytearray()
        is_batch = request.priority == Priority.BACKGROUND

        def take(sound: PhraseAudio) -> None:
            if not is_batch:
                job.emit(SpeechPart(pcm=sound.pcm))
            else:
                held[:] = held + sound.pcm if sound.continues else sound.pcm

        # In the background, Kokoro would take its slower way, which is also slower to stop.
        step = {"priority": min(request.priority, Priority.NORMAL), "deadline_s": _STEP_S}
        voice = voices.assignments.named(request.voice)
        saying = partial(voices.chain.speak, request.model_copy(update=step), voice, take)
        rest = await self._run(request, saying)
        return Speech(pcm=bytes(held if rest.continues else b"") + rest.pcm, link=rest.voice)

    async def _run(self, request: Request, work: Callable[[], Awaitable[T]]) -> T:
        if request.priority == Priority.BACKGROUND:
            async with self._one_step:
                return await self._between_turns(work)
        self._for_people += 1
        try:
            return await work()
        finally:
            self._for_people -= 1

    async def _between_turns(self, work: Callable[[], Awaitable[T]]) -> T:
        while self._someone_waits():  # noqa: ASYNC110 - turns end in many ways
            await asyncio.sleep(_WAIT_S)
        try:
            return await run_preemptibly(work(), self._someone_waits)
        except Preempted:
            raise RequestFailed("unavailable", "The house is busy. Try again in a while.") from None

    def _someone_waits(self) -> bool:
        return bool(self._for_people) or any(session.in_turn for session in self._sessions)
