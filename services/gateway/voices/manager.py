"""All that the rest of the gateway needs of the voices."""

from collections.abc import Mapping

from common.bus.requester import Provider
from common.config.live import LiveConfig
from common.lang.en.phrases import PhraseAudio
from common.speech.voice_library import VoiceLibrary
from common.storage.home import Home
from services.gateway.auth.devices import Devices
from services.gateway.voices.assignments import VoiceAssignments
from services.gateway.voices.breakers import CircuitBreakers
from services.gateway.voices.chain import VoiceChain, links_for
from services.gateway.voices.choices import VoiceChoices
from services.gateway.voices.fillers import Fillers


class VoiceManager:
    def __init__(
        self, home: Home, household: LiveConfig, devices: Devices, services: Mapping[str, Provider]
    ) -> None:
        config = household.at_start
        self.chain = VoiceChain(links_for(config.chain, services), CircuitBreakers(home, config))
        self.assignments = VoiceAssignments(household, devices, VoiceLibrary(home))
        self.fillers = Fillers(self.chain)
        self.choices = VoiceChoices(home, config, services)

    def fillers_for(self, device: int | None) -> Mapping[str, PhraseAudio]:
        return self.fillers.best(self.assignments.of_device(device))
