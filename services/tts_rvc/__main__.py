"""Runs the tts_rvc service: answers `Convert` requests."""

from functools import partial

from common.audio import from_pcm, to_pcm
from common.bus.jobs import Job
from common.bus.worker import Worker
from common.messages.tts import Convert, Speech
from common.models import store
from common.runtime.extras import Serving, run_optional
from common.service import Service
from common.speech.voice_library import VoiceLibrary


def load(service: Service) -> Serving:
    from services.tts_rvc.engine import Rvc

    model = store.require(service.name, service.home, service.config)
    method = service.config.tts_rvc.pitch_method
    with model.loading(), service.warming_up():
        rvc = Rvc(model.folder, VoiceLibrary(service.home), service.torch_device, method)
    service.report(model=model.name, on_gpu=service.on_gpu)

    def convert(request: Convert, job: Job) -> Speech:
        return Speech(pcm=to_pcm(rvc.convert(from_pcm(request.pcm), request.voice, job)))

    async def serve() -> None:
        worker = Worker(service.home, service.name)
        worker.count_loads = lambda: rvc.loads
        queue = worker.new_queue()  # one for all priorities, since the library is not thread-safe
        worker.on(Convert, lambda request, job: queue.run(job, partial(convert, request, job)))
        await worker.serve()

    return serve()


run_optional("tts_rvc", "infer_rvc_python", load)
