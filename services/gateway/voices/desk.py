"""All that the rest of the gateway needs of the voices."""

from collections.abc import Mapping

from common.bus.jobs import Job
from common.bus.requester import Requester
from common.home import Home
from common.household import Household
from common.messages import Speech, Synthesise
from common.speech.phrases import Voiced
from common.voices.breakers import Breakers
from common.voices.chain import VoiceChain, links_for
from common.voices.library import Library
from services.gateway.auth.devices import Devices
from services.gateway.voices.cast import Cast
from services.gateway.voices.choices import Choices
from services.gateway.voices.fillers import Fillers


class Voices:
    def __init__(
        self, home: Home, household: Household, devices: Devices, services: Mapping[str, Requester]
    ) -> None:
        config = household.at_start
        self.chain = VoiceChain(links_for(config.chain, services), Breakers(home, config))
        self.cast = Cast(household, devices, Library(home))
        self.fillers = Fillers(self.chain)
        self.choices = Choices(home, config, services)

    def fillers_for(self, device: int | None) -> Mapping[str, Voiced]:
        return self.fillers.best(self.cast.of_device(device))

    async def say(self, request: Synthesise, _: Job) -> Speech:
        """A whole piece, for the command line, from the same chain as a turn's."""
        whole = request.model_copy(update={"stream": False})
        sound = await self.chain.speak(whole, self.cast.named(request.voice))
        return Speech(pcm=sound.pcm, link=sound.voice)
