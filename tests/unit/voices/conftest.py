"""The gateway's real chain and upkeep, over the real bus, with scripted voices and a set clock."""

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

LINKS = ("omni", "rvc", "kokoro", "piper")
SENTENCE = "The cat sat on the warm mat all day."


def sound(seconds):
    return to_pcm(np.full(int(seconds * VOICE_RATE), 0.1, np.float32))


class House:
    def __init__(self, home):
        self.home = home
        self.now = 1000.0
        self.in_turn = False
        self.asked = []  # (link, request)
        self.faults = {}  # by link: a coroutine function, in place of its work
        self.jobs = {}  # the latest of each link
        self._tasks = {}

    def add_voice(self, name):
        library = VoiceLibrary(self.home)
        with library.drafting(FamilyVoice(name=name, words="Hi.", rvc=RvcSettings())) as draft:
            library.save(draft)
        return draft

    async def start(self, link):
        async def speak(request, job):
            self.asked.append((link, request))
            self.jobs[link] = job
            if link in self.faults:
                return Speech(pcm=await self.faults[link](request))
            return Speech(pcm=request.pcm if link == "rvc" else sound(usual_s(request.text, 1)))

        worker = Worker(self.home, f"tts_{link}")
        worker.on(Convert if link == "rvc" else Synthesise, speak)
        self._tasks[link] = asyncio.create_task(worker.serve())
        await until(lambda: self.services[f"tts_{link}"].is_connected)

    async def stop(self, link):
        self._tasks[link].cancel()
        await asyncio.gather(self._tasks[link], return_exceptions=True)
        await until(lambda: not self.services[f"tts_{link}"].is_connected)

    def new_gateway(self, devices, **settings):
        config = Config.model_validate({"voice": {"chain": LINKS, **settings}})
        self.voices = voices = VoiceManager(
            self.home, LiveConfig(self.home, config), devices, self.services
        )
        voices.chain.breakers._clock = lambda: self.now
        self.upkeep = VoiceHealthChecks(
            voices.chain, voices.assignments, voices.fillers, lambda: self.in_turn
        )

    async def test(self, **fields):
        return (await self.upkeep.on_request(TryVoice(**fields))).links

    async def link_for(self, text=SENTENCE, **fields):
        request = Synthesise(text=text, **fields)
        return (
            await self.voices.chain.speak(request, self.voices.assignments.named(request.voice))
        ).voice

    def count(self, link):
        return sum(asked == link for asked, _ in self.asked)


@pytest.fixture
async def house(home):
    """Its voice has a clone and an RVC model, and both have passed their test."""
    house = House(home)
    house.mum = house.add_voice("mum")
    home.config_file.write_text('voice.name = "mum"')
    async with AsyncExitStack() as stack:
        house.services = {
            f"tts_{link}": await stack.enter_async_context(Requester(home, f"tts_{link}"))
            for link in LINKS
        }
        house.devices = stack.enter_context(closing(Devices(home)))
        for link in LINKS:
            await house.start(link)
            stack.push_async_callback(house.stop, link)
        house.new_gateway(house.devices)
        await house.test()
        house.asked.clear()
        yield house
