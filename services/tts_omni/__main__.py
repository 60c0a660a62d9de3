"""Runs the tts_omni service: answers `Synthesise` and `Design` requests."""

from functools import partial

from common.audio import to_pcm
from common.bus.jobs import Job, JobQueue
from common.bus.worker import Worker
from common.messages.tts import Design, Speech
from common.models import store
from common.runtime.extras import Serving, run_optional
from common.service import Service
from common.speech.postprocess import trim_and_level
from common.speech.voice_library import VoiceLibrary
from common.speech.voice_service import serve_voice
from common.speech.voices import warm_up


def load(service: Service) -> Serving:
    from services.tts_omni.engine import Omni

    model = store.require(service.name, service.home, service.config)
    steps = service.config.tts_omni.steps
    with model.loading(), service.warming_up():
        warm_up(omni := Omni(model.folder, VoiceLibrary(service.home), service.torch_device, steps))
    service.report(model=model.name, on_gpu=service.on_gpu)

    def design(request: Design, job: Job) -> Speech:
        return Speech(pcm=to_pcm(trim_and_level(omni.design(request, job), request.text)))

    def add_handlers(worker: Worker, queue: JobQueue) -> None:
        worker.count_loads = lambda: omni.loads
        worker.on(Design, lambda request, job: queue.run(job, partial(design, request, job)))

    return serve_voice(service, omni, add_handlers=add_handlers)


run_optional("tts_omni", "omnivoice", load)
