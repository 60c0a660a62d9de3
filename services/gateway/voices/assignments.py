"""Looks up the voice of the household and of each device."""

from contextlib import suppress

from common.config.live import LiveConfig
from common.runtime.errors import UserError
from common.speech.voice_library import FamilyVoice, VoiceLibrary
from services.gateway.auth.devices import Devices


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
