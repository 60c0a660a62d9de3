"""The voices that come with Kokoro."""

from common.config import Config
from common.home import Home
from common.models import store
from common.voices.library import DEFAULT, Library


def voice_names(home: Home, config: Config) -> list[str]:
    """With the family's own first."""
    return [*Library(home).names(), DEFAULT, *kokoro_voices(home, config)]


def kokoro_voices(home: Home, config: Config) -> list[str]:
    model = "tts_kokoro" in config.services and store.best_installed("tts_kokoro", home, config)
    return sorted(file.stem for file in model.folder.glob("voices/*.bin")) if model else []
