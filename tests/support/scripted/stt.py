"""Speech to text that reads tones."""

import asyncio

from common.audio import from_pcm
from common.bus.worker import Worker
from common.messages.stt import Transcribe, Transcript
from common.service import run_service
from tests.support.tones import read_tones


async def serve(service):
    def transcribe(request, _):
        with (service.home.runtime / "stt.jobs").open("a") as jobs:  # tells who did the work
            jobs.write(f"{request.mode}\n")
        return Transcript(text=read_tones(from_pcm(request.pcm)))

    service.report(model="tones")
    worker = Worker(service.home, service.name)
    worker.on_blocking(Transcribe, transcribe)
    await worker.serve()


run_service("stt", lambda service: asyncio.run(serve(service)))
