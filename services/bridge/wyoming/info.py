"""Answers Wyoming's `describe`, without calling other services: Home Assistant waits only 1 s."""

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
from services.bridge.context import BridgeContext
from services.bridge.tts import available_voices

_NAME = "Inglenook"
_VERSION = version(APP)


def describe(bridge: BridgeContext) -> Info:
    english = ["en"]
    speakers = [TtsVoice(**_about(name), languages=english) for name in available_voices(bridge)]
    asr = AsrModel(**_about("whisper"), languages=english)
    brain = HandleModel(**_about("brain"), languages=english)
    return Info(
        asr=[AsrProgram(**_about(_NAME), models=[asr])],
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
