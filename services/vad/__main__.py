import asyncio
from functools import partial

from common import silero
from common.audio import MIC_RATE
from common.bus.events import subscribe
from common.bus.jobs import Job
from common.bus.worker import Worker
from common.messages import FindSpeech, MicFrame, Request, SpeechFound
from common.service import Service, run_service
from services.vad.engine import Vad


async def serve(service: Service, vad: Vad) -> None:
    worker = Worker(service.home, service.name)
    worker.on_blocking(
        FindSpeech, lambda request, _: SpeechFound(spans=vad.find_speech(request.pcm))
    )

    async def score_microphones() -> None:
        lane = worker.new_lane()
        async for frame in subscribe(service.home.event_address("gateway"), MicFrame):
            worker.events.publish(await lane.run(Job(Request()), partial(vad.score, frame)))

    await worker.serve(score_microphones())


def main(service: Service) -> None:
    vad = Vad()
    vad.find_speech(bytes(MIC_RATE))
    service.report(model=silero.MODEL)
    asyncio.run(serve(service, vad))


run_service("vad", main)
