"""Resolves `home.wake_word` to a bundled model, the owner's own, or a name with no model."""

import importlib.metadata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from common.runtime.errors import UserError, first_error
from common.storage.home import Home

BUNDLED = ("alexa", "hey jarvis", "hey mycroft", "okay nabu")


@dataclass(frozen=True)
class WakeWord:
    """A wake phrase, and the microWakeWord model that detects it."""

    phrase: str
    model: Path | None = None  # without one, the phrase is sought in transcripts
    cutoff: float = 1.0
    smoothing: int = 1  # how many of the model's scores are averaged


class _Tuning(BaseModel):
    probability_cutoff: Annotated[float, Field(gt=0, le=1)]
    sliding_window_size: Annotated[int, Field(ge=1, le=100)]


class _Manifest(BaseModel):
    wake_word: Annotated[str, Field(pattern=r"\w", max_length=60)]
    model: str
    micro: _Tuning


def package_file(name: str) -> Path:
    return Path(str(importlib.metadata.distribution("pymicro-wakeword").locate_file(name)))


def find_wake_word(home: Home, setting: str) -> WakeWord:
    if setting.lower().endswith(".json"):
        return _read(home.resolve(setting))
    words = ["okay" if word == "ok" else word for word in setting.lower().replace(",", " ").split()]
    return _bundled(" ".join(words)) if " ".join(words) in BUNDLED else WakeWord(setting)


def usable_wake_word(home: Home, setting: str) -> tuple[WakeWord, str | None]:
    """Returns the wake word, or the default one and the reason if it cannot be read."""
    try:
        return find_wake_word(home, setting), None
    except UserError as error:
        default = _bundled(BUNDLED[0])
        return default, f"{error} Meanwhile the wake word is {default.phrase}."


@lru_cache
def _bundled(phrase: str) -> WakeWord:
    return _read(package_file(f"pymicro_wakeword/models/{phrase.replace(' ', '_')}.json"))


def _read(file: Path) -> WakeWord:
    try:
        manifest = _Manifest.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"home.wake_word: {file} cannot be read ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except ValidationError as error:
        cause = " ".join(first_error(error)).strip()
        raise UserError(f"{file} is not a microWakeWord manifest ({cause}).") from None
    if not (model := file.parent / manifest.model).is_file():
        raise UserError(f"{file} names {manifest.model}, which is not there. Put it beside it.")
    phrase, tuning = manifest.wake_word, manifest.micro
    return WakeWord(phrase, model, tuning.probability_cutoff, tuning.sliding_window_size)
