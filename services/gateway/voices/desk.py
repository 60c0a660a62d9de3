"""All that the rest of the gateway needs of the voices."""

from collections.abc import Mapping

from common.bus.requester import Provider
from common.home import Home
from common.household import Household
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
        self, home: Home, household: Household, devices: Devices, services: Mapping[str, Provider]
    ) -> None:
        config = household.at_start
        self.chain = VoiceChain(links_for(config.chain, services), Breakers(home, config))
        self.cast = Cast(household, devices, Library(home))
        self.fillers = Fillers(self.chain)
        self.choices = Choices(home, config, services)

    def fillers_for(self, device: int | None) -> Mapping[str, Voiced]:
        return self.fillers.best(self.cast.of_device(device))
