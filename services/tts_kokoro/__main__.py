import asyncio

from common.models import store
from common.service import Service, run_service
from common.speech.voice_service import serve_voice
from services.tts_kokoro.choice import load


def main(service: Service) -> None:
    model = store.require(service.name, service.home, service.config)
    voice, problem = load(service.home, service.config, model)
    service.report(model=model.name)
    asyncio.run(serve_voice(service, voice, problem))


run_service("tts_kokoro", main)
