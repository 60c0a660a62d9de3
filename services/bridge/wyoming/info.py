"""The answer to `describe`. It asks no other service, since Home Assistant allows it a second."""

from importlib.metadata import version
from typing import Any

from wyoming.info import (
    AsrModel,
    AsrProgram,
    Attribution,
    HandleModel,
    HandleProgram,
    Info,
    TtsProgram,
    TtsVoice,
)

from common.storage.home import APP
from services.bridge.house import House
from services.bridge.speaking import voices

_NAME = "Inglenook"
_VERSION = version(APP)


def describe(house: House) -> Info:
    english = ["en"]
    speakers = [TtsVoice(**_about(name), languages=english) for name in voices(house)]
    hearing = AsrModel(**_about("whisper"), languages=english)
    brain = HandleModel(**_about("brain"), languages=english)
    return Info(
        asr=[AsrProgram(**_about(_NAME), models=[hearing])],
        tts=[TtsProgram(**_about(_NAME), voices=speakers, supports_synthesize_streaming=True)],
        handle=[HandleProgram(**_about(_NAME), models=[brain])],
    )


def _about(name: str) -> dict[str, Any]:
    by = Attribution(name=_NAME, url="")
    return {
        "name": name,
        "description": name,
        "attribution": by,
        "installed": True,
        "version": _VERSION,
    }
