"""The voices that a page may choose, and making one ready to speak."""

from collections.abc import Mapping

from common.bus.requester import Provider
from common.config import Config
from common.errors import UserError
from common.home import Home
from common.messages import PrepareVoice, VoicePrepared
from common.voices.built_in import voice_names
from common.voices.library import FamilyVoice, Library


class Choices:
    def __init__(self, home: Home, config: Config, services: Mapping[str, Provider]) -> None:
        self._home = home
        self._config = config
        self._kokoro = services.get("tts_kokoro")

    def names(self) -> list[str]:
        return voice_names(self._home, self._config)

    async def prepare(self, name: str) -> FamilyVoice:
        voice = Library(self._home).get(name)
        if voice.name not in self.names():
            raise UserError(f"There is no voice called {voice.name}. Choose one from the list.")
        if voice.base and self._kokoro:
            request = PrepareVoice(voice=voice.base)
            await self._kokoro.call(request, VoicePrepared)
        return voice
