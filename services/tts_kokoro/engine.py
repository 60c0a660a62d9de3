"""Kokoro as it is published, on ONNX Runtime: a whole sentence at a time."""

from pathlib import Path

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.models import onnx
from services.tts_kokoro.reader import Reader
from services.tts_kokoro.speakers import Speakers


class Kokoro(Speakers):
    def __init__(self, weights: Path, reader: Reader) -> None:
        super().__init__(weights, reader)
        self._session = onnx.open_session(weights)

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        sentences = self._reader.sentences(text, speed)
        parts = [onnx.run(self._session, inputs, job) for inputs in sentences]
        return np.concatenate([np.zeros(0, np.float32), *parts])
