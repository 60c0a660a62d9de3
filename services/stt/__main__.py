"""Runs the stt service: loads Whisper, and answers `Transcribe` requests."""

import asyncio
import logging

from common.audio import from_pcm
from common.bus.jobs import Job
from common.bus.worker import Worker
from common.messages.stt import Transcribe, Transcript
from common.models import store
from common.service import Service, run_service
from services.stt.engine import Whisper
from services.stt.loader import load, load_on_gpu

log = logging.getLogger(__name__)

_IDLE_CHECK_S = 5


async def serve(service: Service, whisper: Whisper, problem: str | None) -> None:
    def transcribe(request: Transcribe, job: Job) -> Transcript:
        samples = from_pcm(request.pcm)
        if request.mode == "exact":
            return Transcript(text=whisper.transcribe_exactly(samples, job))
        return Transcript(text=whisper.transcribe(samples, job, final=request.mode == "final"))

    async def unload_idle_model() -> None:
        while True:
            await asyncio.sleep(_IDLE_CHECK_S)
            await asyncio.to_thread(whisper.unload_idle_model)

    worker = Worker(service.home, service.name)
    worker.problem = problem
    worker.on_blocking(Transcribe, transcribe)
    await worker.serve(unload_idle_model())


def main(service: Service) -> None:
    model = store.require(service.name, service.home, service.config)
    if service.on_gpu:
        with service.warming_up():
            whisper, problem = load_on_gpu(model), None
    else:
        whisper, problem = load(service.home, service.config, model)
    if problem:
        log.warning(problem)
    service.report(model=model.name, on_gpu=service.on_gpu)
    asyncio.run(serve(service, whisper, problem))


run_service("stt", main)
