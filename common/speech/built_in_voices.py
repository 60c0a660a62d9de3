"""Lists the voices that can be chosen, including the built-in speakers."""

from common.config.settings import Config
from common.models import store
from common.registry import BASE_VOICE_SERVICE
from common.speech.voice_library import DEFAULT, VoiceLibrary
from common.storage.home import Home


def voice_names(home: Home, config: Config) -> list[str]:
    """Every voice's name, with the family's own first."""
    return [*VoiceLibrary(home).names(), DEFAULT, *base_voices(home, config)]


def base_voices(home: Home, config: Config) -> list[str]:
    service = BASE_VOICE_SERVICE
    model = service in config.services and store.best_installed(service, home, config)
    return sorted(file.stem for file in model.folder.glob("voices/*.bin")) if model else []
