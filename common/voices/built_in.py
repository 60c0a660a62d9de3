"""The voices that come with Kokoro."""

from common.config import Config
from common.home import Home
from common.models import store


def kokoro_voices(home: Home, config: Config) -> list[str]:
    model = "tts_kokoro" in config.services and store.best_installed("tts_kokoro", home, config)
    return sorted(file.stem for file in model.folder.glob("voices/*.bin")) if model else []
