"""Answers Wyoming's `describe`, without calling other services: Home Assistant waits only 1 s."""

from importlib.metadata import version
from typing import Any

from wyoming import info

from common.storage.home import APP
from services.bridge.context import BridgeContext
from services.bridge.tts import available_voices

_NAME = "Inglenook"
_SHARED = {"attribution": info.Attribution(_NAME, ""), "installed": True, "version": version(APP)}


def describe(bridge: BridgeContext) -> info.Info:
    voices = [info.TtsVoice(**_about(name), languages=["en"]) for name in available_voices(bridge)]
    whisper = info.AsrModel(**_about("whisper"), languages=["en"])
    brain = info.HandleModel(**_about("brain"), languages=["en"])
    return info.Info(
        asr=[info.AsrProgram(**_about(_NAME), models=[whisper])],
        tts=[info.TtsProgram(**_about(_NAME), voices=voices, supports_synthesize_streaming=True)],
        handle=[info.HandleProgram(**_about(_NAME), models=[brain])],
    )


def _about(name: str) -> dict[str, Any]:
    return {"name": name, "description": name, **_SHARED}
