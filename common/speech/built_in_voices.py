"""Lists the voices that can be chosen, including those that come with Kokoro."""

from common.config.settings import Config
from common.models import store
from common.speech.voice_library import DEFAULT, VoiceLibrary
from common.storage.home import Home


def voice_names(home: Home, config: Config) -> list[str]:
    """Every voice's name, with the family's own first."""
    return [*VoiceLibrary(home).names(), DEFAULT, *kokoro_voices(home, config)]


def kokoro_voices(home: Home, config: Config) -> list[str]:
    model = "tts_kokoro" in config.services and store.best_installed("tts_kokoro", home, config)
    return sorted(file.stem for file in model.folder.glob("voices/*.bin")) if model else []
