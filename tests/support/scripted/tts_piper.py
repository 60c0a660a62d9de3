"""A voice that speaks in tones, in Piper's place."""

import asyncio
import time

from common.audio import VOICE_RATE
from common.service import run_service
from common.speech.voice_service import serve_voice
from tests.support.tones import as_tones


class ToneVoice:
    files = ()

    def synthesise(self, text, job, speed=1.0):
        time.sleep(0.02)  # so that a long text is still being made when its start is heard
        job.checkpoint()
        return as_tones(text, VOICE_RATE, speed)


def main(service):
    service.report(model="tones")
    asyncio.run(serve_voice(service, ToneVoice()))


run_service("tts_piper", main)
