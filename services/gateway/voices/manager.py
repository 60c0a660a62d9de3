"""Puts the voice chain, the assignments and the fillers together."""

from collections.abc import Mapping

from common.bus.requester import Provider
from common.config.live import LiveConfig
from common.lang.en.phrases import PhraseAudio
from common.messages.tts import PrepareVoice, VoicePrepared
from common.registry import BASE_VOICE_SERVICE
from common.runtime.errors import UserError
from common.speech.built_in_voices import voice_names
from common.speech.voice_library import FamilyVoice, VoiceLibrary
from common.storage.home import Home
from services.gateway.auth.devices import Devices
from services.gateway.voices.assignments import VoiceAssignments
from services.gateway.voices.breakers import CircuitBreakers
from services.gateway.voices.chain import VoiceChain, build_backends
from services.gateway.voices.fillers import Fillers


class VoiceManager:
    """The entry point through which the rest of the gateway uses voices."""

    def __init__(
        self, home: Home, live: LiveConfig, devices: Devices, services: Mapping[str, Provider]
    ) -> None:
        self.live_config, config = live, live.at_start
        backends = build_backends(config.chain, services)
        self.chain = VoiceChain(backends, CircuitBreakers(home, config))
        self.assignments = VoiceAssignments(live, devices, VoiceLibrary(home))
        self.fillers = Fillers(self.chain)
        self._home = home
        self._config = config
        self._base_service = services.get(BASE_VOICE_SERVICE)

    def fillers_for(self, device: int | None) -> Mapping[str, PhraseAudio]:
        return self.fillers.best(self.assignments.of_device(device))

    def names(self) -> list[str]:
        return voice_names(self._home, self._config)

    async def prepare(self, name: str) -> FamilyVoice:
        """Checks that the voice can be chosen, and has Kokoro get its base voice ready."""
        voice = VoiceLibrary(self._home).get(name)
        if voice.name not in self.names():
            raise UserError(f"There is no voice called {voice.name}. Choose one from the list.")
        if voice.base and self._base_service:
            await self._base_service.call(PrepareVoice(voice=voice.base), VoicePrepared)
        return voice
