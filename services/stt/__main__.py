import asyncio
import logging

from common.audio import from_pcm
from common.bus.jobs import Job
from common.bus.worker import Worker
from common.messages.stt import Transcribe, Transcript
from common.models import store
from common.service import Service, run_service
from services.stt.choice import load, load_on_card
from services.stt.engine import Whisper

log = logging.getLogger(__name__)

_REST_EVERY_S = 5


async def serve(service: Service, whisper: Whisper, problem: str | None) -> None:
    def transcribe(request: Transcribe, job: Job) -> Transcript:
        samples = from_pcm(request.pcm)
        if request.mode == "exact":
            return Transcript(text=whisper.transcribe_exactly(samples, job))
        return Transcript(text=whisper.transcribe(samples, job, final=request.mode == "final"))

    async def rest() -> None:
        while True:
            await asyncio.sleep(_REST_EVERY_S)
            await asyncio.to_thread(whisper.rest)

    worker = Worker(service.home, service.name)
    worker.problem = problem
    worker.on_blocking(Transcribe, transcribe)
    await worker.serve(rest())


def main(service: Service) -> None:
    model = store.require(service.name, service.home, service.config)
    if service.on_gpu:
        with service.warming_up():
            whisper, problem = load_on_card(model), None
    else:
        whisper, problem = load(service.home, service.config, model)
    if problem:
        log.warning(problem)
    service.report(model=model.name, on_gpu=service.on_gpu)
    asyncio.run(serve(service, whisper, problem))


run_service("stt", main)
