"""Defines and validates the settings of one device."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from common.config.settings import EndOfSpeech
from common.protocol import MicMode
from common.runtime.errors import UserError

MAX_NAME = 64


class DeviceSettings(BaseModel):
    """One device's name, voice, audio, display and listening settings."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = ""
    voice: str = ""  # empty for the household's
    end_of_speech_ms: EndOfSpeech | None = None  # None for the household's
    microphone: Annotated[str, Field(max_length=256)] = ""  # the browser's id for it
    gain: Annotated[float, Field(ge=0.5, le=4)] = 1.0
    volume: Annotated[float, Field(ge=0.1, le=1)] = 1.0
    theme: Literal["auto", "light", "dark"] = "auto"
    timings: bool = False
    listening: MicMode = "tap"
    follow_up: bool | None = None  # None for on, unless it listens only to a tap
    interrupt: bool = False
    cancel_echo: bool = True  # on the box; the echo test turns it off where the browser does it
    wake_at_night: bool = True


def checked_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise UserError(f"Give the device a name of 1 to {MAX_NAME} printable characters.")
    return name
