"""Runs the tts_piper service: loads Piper, and answers `Synthesise` requests."""

import asyncio

from common.models import store
from common.service import Service, run_service
from common.speech.voice_service import serve_voice
from common.speech.voices import warm_up
from services.tts_piper.engine import Piper


def main(service: Service) -> None:
    model = store.require(service.name, service.home, service.config)
    with model.loading():
        voice = Piper(model.weights)
        warm_up(voice)
    service.report(model=model.name)
    asyncio.run(serve_voice(service, voice))


run_service("tts_piper", main)
