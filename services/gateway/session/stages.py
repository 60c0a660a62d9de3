"""Running a turn's jobs on speech to text, the brain and the voices."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field

from common.bus.events import Publisher
from common.bus.requester import Provider, RequestFailed
from common.messages import Reply
from common.messages.brain import Answer, AnswerText, Checking, Prime, Primed, Think
from common.messages.stt import Transcribe, Transcript
from common.speech.voice_library import FamilyVoice
from services.gateway.replicas import Replicas
from services.gateway.turn import events
from services.gateway.turn.commands import StartJob
from services.gateway.voices.manager import VoiceManager


@dataclass(frozen=True)
class StageClients:
    """Sends a job's request over the bus, and turns the replies into events."""

    publisher: Publisher
    stt: Replicas
    brain: Provider
    voices: VoiceManager
    _retry_locks: dict[type, asyncio.Lock] = field(
        default_factory=lambda: defaultdict(asyncio.Lock)
    )

    async def run(
        self,
        start: StartJob,
        voice: FamilyVoice,
        on_progress: Callable[[events.JobEvent], None],
        release: asyncio.Event,
    ) -> events.JobEvent:
        # After a crash, requests are retried one at a time, so only the one at fault is refused.
        async with self._retry_locks[type(start.request)] if start.after_crash else nullcontext():
            try:
                return await self._ask(start, voice, on_progress, release)
            except RequestFailed as error:
                return events.JobFailed(start.job, str(error), error.code, error.lost)

    async def prime(self, request: Prime) -> None:
        with suppress(RequestFailed):  # it only saves time
            await self.brain.call(request, Primed)

    async def _ask(
        self,
        start: StartJob,
        voice: FamilyVoice,
        on_progress: Callable[[events.JobEvent], None],
        release: asyncio.Event,
    ) -> events.JobEvent:
        job, request = start.job, start.request

        def forward(chunk: Reply) -> None:
            if isinstance(chunk, AnswerText):
                on_progress(
                    events.AnswerChunk(
                        job, chunk.route, chunk.text, chunk.ends_piece, chunk.emotion
                    )
                )
            elif isinstance(chunk, Checking):
                on_progress(events.CheckStarted(job))

        if isinstance(request, Transcribe):
            return events.Transcribed(job, (await self.stt.call(request, Transcript)).text)
        if isinstance(request, Think):
            return events.Answered(job, await self.brain.call(request, Answer, forward, release))
        rest = await self.voices.chain.speak(
            request, voice, lambda part: on_progress(events.SpeechChunk(job, part))
        )
        return events.SpeechDone(job, rest)
