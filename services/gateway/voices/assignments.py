"""Which voice the household has, and each device. A change applies from the next turn."""

from contextlib import suppress

from common.config.live import LiveConfig
from common.runtime.errors import UserError
from common.speech.voice_library import FamilyVoice, VoiceLibrary
from services.gateway.auth.devices import Devices


class VoiceAssignments:
    def __init__(self, household: LiveConfig, devices: Devices, library: VoiceLibrary) -> None:
        self._household = household
        self._devices = devices
        self._library = library

    def named(self, name: str) -> FamilyVoice:
        """With no name, the household's."""
        return self._library.get(name) if name else self.of_device(None)

    def of_device(self, device: int | None) -> FamilyVoice:
        own = "" if device is None else self._devices.voice_of(device)
        for name in filter(None, (own, self._household.config().voice.name)):
            with suppress(UserError):  # `in_use` reports it
                return self._library.get(name)
        return FamilyVoice()

    def in_use(self) -> tuple[list[FamilyVoice], list[str]]:
        """The household's first, and what is wrong with any that cannot be had."""
        voices, faults = [], []
        for name in dict.fromkeys([self._household.config().voice.name, *self._devices.voices()]):
            try:
                voices.append(self._library.get(name))
            except UserError as error:
                voices.append(FamilyVoice())
                faults.append(str(error))
        return list(dict.fromkeys(voices)), faults
