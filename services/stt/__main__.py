import asyncio

from common.audio import from_pcm
from common.bus.jobs import Job
from common.bus.worker import Worker
from common.messages import Transcribe, Transcript
from common.models import store
from common.service import Service, run_service
from services.stt.engine import Whisper


async def serve(service: Service, whisper: Whisper) -> None:
    def transcribe(request: Transcribe, job: Job) -> Transcript:
        samples = from_pcm(request.pcm)
        if request.mode == "exact":
            return Transcript(text=whisper.transcribe_exactly(samples, job.checkpoint))
        final = request.mode == "final"
        return Transcript(text=whisper.transcribe(samples, job.checkpoint, final=final))

    worker = Worker(service.home, service.name)
    worker.on_blocking(Transcribe, transcribe)
    await worker.serve()


def main(service: Service) -> None:
    model = store.require(service.name, service.home, service.config)
    with model.loading():
        whisper = Whisper(model.weights.parent)
        whisper.warm_up()
    service.report(device=whisper.device, model=model.name)
    asyncio.run(serve(service, whisper))


run_service("stt", main)
