"""Runs the original Kokoro model on ONNX Runtime, and holds the base of every Kokoro engine."""

import copy
import logging
from pathlib import Path
from typing import Self

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.models import onnx
from common.runtime.errors import UserError
from services.tts_kokoro.phonemiser import Phonemiser

log = logging.getLogger(__name__)


class KokoroBase:
    """The base of the Kokoro engines, which lets one loaded model speak in any voice."""

    def __init__(self, weights: Path, phonemiser: Phonemiser) -> None:
        self._weights = weights
        self._others: dict[str, Self] = {}
        self._set_voice(phonemiser)

    def named(self, name: str) -> Self:
        """Returns this engine with another voice, or itself if that one's files are missing."""
        if name not in self._others:
            try:
                (other := copy.copy(self))._set_voice(Phonemiser(self._phonemiser.folder, name))
            except (UserError, OSError) as error:
                log.warning("the usual voice stands in", extra={"reason": str(error)})
                return self
            self._others[name] = other
        return self._others[name]

    def _set_voice(self, phonemiser: Phonemiser) -> None:
        self.files: tuple[Path, ...] = (self._weights, phonemiser.voice_file)
        self._phonemiser = phonemiser


class Kokoro(KokoroBase):
    """The engine that makes a whole sentence at a time, used when streaming is off or fails."""

    def __init__(self, weights: Path, phonemiser: Phonemiser) -> None:
        super().__init__(weights, phonemiser)
        self._session = onnx.open_session(weights)

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        sentences = self._phonemiser.sentences(text, speed)
        parts = [onnx.run(self._session, inputs, job) for inputs in sentences]
        return np.concatenate([np.zeros(0, np.float32), *parts])
