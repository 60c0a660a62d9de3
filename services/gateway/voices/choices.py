"""The voices that a page may choose, and making one ready to speak."""

from collections.abc import Mapping

from common.bus.requester import Provider
from common.config.settings import Config
from common.messages.tts import PrepareVoice, VoicePrepared
from common.runtime.errors import UserError
from common.speech.built_in_voices import voice_names
from common.speech.voice_library import FamilyVoice, VoiceLibrary
from common.storage.home import Home


class VoiceChoices:
    def __init__(self, home: Home, config: Config, services: Mapping[str, Provider]) -> None:
        self._home = home
        self._config = config
        self._kokoro = services.get("tts_kokoro")

    def names(self) -> list[str]:
        return voice_names(self._home, self._config)

    async def prepare(self, name: str) -> FamilyVoice:
        voice = VoiceLibrary(self._home).get(name)
        if voice.name not in self.names():
            raise UserError(f"There is no voice called {voice.name}. Choose one from the list.")
        if voice.base and self._kokoro:
            request = PrepareVoice(voice=voice.base)
            await self._kokoro.call(request, VoicePrepared)
        return voice
