import asyncio

from common import extras
from common.errors import UserError
from common.models import store
from common.service import Service, run_service
from common.speech.voice_service import serve_voice
from common.speech.voices import Voice, warm_up
from services.tts_kokoro.choice import load
from services.tts_kokoro.reader import Reader


def load_on_torch(service: Service, onnx: store.Model) -> Voice:
    """The voices and the phonemes are the ONNX model's, so both engines sound alike."""
    if not extras.is_installed("kokoro"):
        raise UserError(f"Its torch engine is not installed. {extras.advice('kokoro')}")
    model = store.require("kokoro_torch", service.home, service.config)
    reader = Reader(onnx.folder, service.config.tts_kokoro.voice)
    with model.loading(), service.warming_up():
        from services.tts_kokoro.torch_engine import TorchKokoro

        warm_up(voice := TorchKokoro(model.weights, reader, service.torch_device))
    service.report(model=model.name, on_gpu=service.on_gpu)
    return voice


def main(service: Service) -> None:
    model, section = (
        store.require(service.name, service.home, service.config),
        service.config.tts_kokoro,
    )
    voice, problem = None, None
    # After a card has failed, ONNX Runtime is the quicker of the two.
    if section.wants_torch and (service.on_gpu or section.engine == "torch"):
        try:
            voice = load_on_torch(service, model)
        except UserError as error:
            service.warn(f"tts_kokoro runs on ONNX Runtime, on the CPU. {error}")
    if voice is None:
        voice, problem = load(service.home, service.config, model)
        service.report(model=model.name)
    asyncio.run(serve_voice(service, voice, problem))


run_service("tts_kokoro", main)
