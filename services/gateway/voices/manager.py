"""Looks up each device's voice, and puts the voice chain and the fillers together."""

from collections.abc import Mapping
from contextlib import suppress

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
from services.gateway.voices.breakers import CircuitBreakers
from services.gateway.voices.chain import VoiceChain, build_backends
from services.gateway.voices.fillers import Fillers


class VoiceAssignments:
    """Maps devices to voices. It reads the settings afresh, so a change applies next turn."""

    def __init__(self, live_config: LiveConfig, devices: Devices, library: VoiceLibrary) -> None:
        self._live_config = live_config
        self._devices = devices
        self._library = library

    def named(self, name: str) -> FamilyVoice:
        """Returns the voice called `name`, or the household's if `name` is empty."""
        return self._library.get(name) if name else self.of_device(None)

    def of_device(self, device: int | None) -> FamilyVoice:
        own = "" if device is None else self._devices.voice_of(device)
        for name in filter(None, (own, self._live_config.config().voice.name)):
            with suppress(UserError):  # `in_use` reports it
                return self._library.get(name)
        return FamilyVoice()

    def in_use(self) -> tuple[list[FamilyVoice], list[str]]:
        """Returns the assigned voices, the household's first, and an error for each broken one."""
        voices, faults = [], []
        for name in dict.fromkeys([self._live_config.config().voice.name, *self._devices.voices()]):
            try:
                voices.append(self._library.get(name))
            except UserError as error:
                voices.append(FamilyVoice())
                faults.append(str(error))
        return list(dict.fromkeys(voices)), faults


class VoiceManager:
    """The entry point through which the rest of the gateway uses voices."""

    def __init__(
        self, home: Home, live: LiveConfig, devices: Devices, services: Mapping[str, Provider]
    ) -> None:
        self.live_config, config = live, live.at_start
        backends = build_backends(config.chain, services)
        self.chain = VoiceChain(backends, CircuitBreakers(home, config))
        self.library = VoiceLibrary(home)
        self.assignments = VoiceAssignments(live, devices, self.library)
        self.fillers = Fillers(self.chain)
        self._base_service = services.get(BASE_VOICE_SERVICE)

    def fillers_for(self, device: int | None) -> Mapping[str, PhraseAudio]:
        return self.fillers.best(self.assignments.of_device(device))

    def names(self) -> list[str]:
        return voice_names(self.live_config.home, self.live_config.at_start)

    async def prepare(self, name: str) -> FamilyVoice:
        """Checks that the voice can be chosen, and has Kokoro get its base voice ready."""
        voice = self.library.get(name)
        if voice.name not in self.names():
            raise UserError(f"There is no voice called {voice.name}. Choose one from the list.")
        if voice.base and self._base_service:
            await self._base_service.call(PrepareVoice(voice=voice.base), VoicePrepared)
        return voice
