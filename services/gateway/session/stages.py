"""The gateway's way to the other services."""

from collections.abc import Callable
from dataclasses import dataclass

from common.bus.events import Publisher
from common.bus.requester import Requester, RequestFailed
from common.messages import Answer, AnswerText, Reply, Think, Transcribe, Transcript
from common.speech.chain import VoiceChain
from services.gateway.turn.commands import StageRequest
from services.gateway.turn.events import Answered, JobEvent, JobFailed, Spoken, Transcribed, Written


@dataclass(frozen=True)
class Stages:
    microphones: Publisher
    stt: Requester
    brain: Requester
    voices: VoiceChain

    async def run(
        self, job: int, request: StageRequest, on_progress: Callable[[JobEvent], None]
    ) -> JobEvent:
        def forward(chunk: Reply) -> None:
            if isinstance(chunk, AnswerText):
                on_progress(Written(job, chunk.route, chunk.text))

        try:
            if isinstance(request, Transcribe):
                return Transcribed(job, (await self.stt.call(request, Transcript)).text)
            if isinstance(request, Think):
                return Answered(job, await self.brain.call(request, Answer, forward))
            voiced = await self.voices.speak(request)
            return Spoken(job, voiced.voice, voiced.pcm)
        except RequestFailed as error:
            return JobFailed(job, str(error))
