"""The gateway's real chain and health checks, on the real bus, with fake voices and clock."""

import asyncio
from contextlib import AsyncExitStack, closing

import numpy as np
import pytest

from common.audio import VOICE_RATE, to_pcm
from common.bus.requester import Requester
from common.bus.worker import Worker
from common.config.live import LiveConfig
from common.config.settings import Config
from common.messages.gateway import TryVoice
from common.messages.tts import Convert, Speech, Synthesise
from common.speech.lengths import usual_s
from common.speech.voice_library import FamilyVoice, RvcSettings, VoiceLibrary
from services.gateway.auth.devices import Devices
from services.gateway.voices.health_checks import VoiceHealthChecks
from services.gateway.voices.manager import VoiceManager
from tests.support.waiting import until

BACKENDS = ("omni", "rvc", "kokoro", "piper")
SENTENCE = "The cat sat on the warm mat all day."


def sound(seconds):
    return to_pcm(np.full(int(seconds * VOICE_RATE), 0.1, np.float32))


class House:
    def __init__(self, home):
        self.home = home
        self.now = 1000.0
        self.in_turn = False
        self.asked = []  # (backend, request)
        self.faults = {}  # by backend: a coroutine function, in place of its work
        self.jobs = {}  # the latest of each backend
        self._tasks = {}

    def add_voice(self, name):
        library = VoiceLibrary(self.home)
        with library.drafting(FamilyVoice(name=name, words="Hi.", rvc=RvcSettings())) as draft:
            library.save(draft)
        return draft

    async def start(self, backend):
        async def speak(request, job):
            self.asked.append((backend, request))
            self.jobs[backend] = job
            if backend in self.faults:
                return Speech(pcm=await self.faults[backend](request))
            return Speech(pcm=request.pcm if backend == "rvc" else sound(usual_s(request.text, 1)))

        worker = Worker(self.home, f"tts_{backend}")
        worker.on(Convert if backend == "rvc" else Synthesise, speak)
        self._tasks[backend] = asyncio.create_task(worker.serve())
        await until(lambda: self.services[f"tts_{backend}"].is_connected)

    async def stop(self, backend):
        self._tasks[backend].cancel()
        await asyncio.gather(self._tasks[backend], return_exceptions=True)
        await until(lambda: not self.services[f"tts_{backend}"].is_connected)

    def new_gateway(self, devices, **settings):
        config = Config.model_validate({"voice": {"chain": BACKENDS, **settings}})
        self.voices = voices = VoiceManager(
            self.home, LiveConfig(self.home, config), devices, self.services
        )
        voices.chain.breakers._clock = lambda: self.now
        self.health_checks = VoiceHealthChecks(voices, lambda: self.in_turn)

    async def test(self, **fields):
        return (await self.health_checks.try_voice(TryVoice(**fields))).links

    async def backend_for(self, text=SENTENCE, **fields):
        request = Synthesise(text=text, **fields)
        return (
            await self.voices.chain.speak(request, self.voices.assignments.named(request.voice))
        ).voice

    def count(self, backend):
        return sum(asked == backend for asked, _ in self.asked)


@pytest.fixture
async def house(home):
    """Its voice has a clone and an RVC model, and both have passed their test."""
    house = House(home)
    house.mum = house.add_voice("mum")
    home.config_file.write_text('voice.name = "mum"')
    async with AsyncExitStack() as stack:
        house.services = {
            f"tts_{backend}": await stack.enter_async_context(Requester(home, f"tts_{backend}"))
            for backend in BACKENDS
        }
        house.devices = stack.enter_context(closing(Devices(home)))
        for backend in BACKENDS:
            await house.start(backend)
            stack.push_async_callback(house.stop, backend)
        house.new_gateway(house.devices)
        await house.test()
        house.asked.clear()
        yield house
