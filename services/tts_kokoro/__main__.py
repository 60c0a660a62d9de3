"""Runs the tts_kokoro service: loads Kokoro on torch or ONNX Runtime, and serves it."""

import asyncio
import logging

from common.bus.jobs import Job, JobQueue
from common.bus.worker import Worker
from common.messages.tts import PrepareVoice, VoicePrepared
from common.models import store
from common.runtime import extras
from common.runtime.errors import UserError
from common.service import Service, run_service
from common.speech.voice_service import serve_voice
from common.speech.voices import Voice, warm_up
from services.tts_kokoro.loader import load, prepare
from services.tts_kokoro.phonemiser import Phonemiser
from services.tts_kokoro.streaming import StreamingKokoro

log = logging.getLogger(__name__)


def load_on_torch(service: Service, onnx: store.Model) -> Voice:
    """Loads the torch engine, with the ONNX model's voices so that both sound alike."""
    if not extras.is_installed("kokoro"):
        raise UserError(f"Its torch engine is not installed. {extras.install_advice('kokoro')}")
    model = store.require("kokoro_torch", service.home, service.config)
    phonemiser = Phonemiser(onnx.folder, service.config.tts_kokoro.voice)
    with model.loading(), service.warming_up():
        from services.tts_kokoro.torch_engine import TorchKokoro

        warm_up(voice := TorchKokoro(model.weights, phonemiser, service.torch_device))
    service.report(model=model.name, on_gpu=service.on_gpu)
    return voice


def main(service: Service) -> None:
    model = store.require(service.name, service.home, service.config)
    section = service.config.tts_kokoro
    voice, problem = None, None
    # After a GPU has failed, ONNX Runtime is the quicker of the two.
    if section.wants_torch and (service.on_gpu or section.engine == "torch"):
        try:
            voice = load_on_torch(service, model)
        except UserError as error:
            service.warn(f"tts_kokoro runs on ONNX Runtime, on the CPU. {error}")
    if voice is None:
        voice, problem = load(service.home, service.config, model)
        service.report(model=model.name)

    def prepare_voice(name: str) -> str | None:
        return prepare(service.home, service.config, model, log.info, anew=False, voice=name)

    async def on_prepare(request: PrepareVoice, _: Job) -> VoicePrepared:
        # Off the model's queue, so that the house can speak meanwhile.
        streams = isinstance(voice, StreamingKokoro)
        if streams and (fault := await asyncio.to_thread(prepare_voice, request.voice)):
            raise UserError(fault)
        return VoicePrepared()

    def add_handlers(worker: Worker, _: JobQueue) -> None:
        worker.on(PrepareVoice, on_prepare)

    asyncio.run(serve_voice(service, voice, problem, add_handlers))


run_service("tts_kokoro", main)
