"""Kokoro in two parts, so that a sentence is heard while it is being made."""

from collections.abc import Iterator

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.models import onnx
from common.models.derived import DerivedFiles
from common.speech.shaping import SENTENCE_PAUSE
from services.tts_kokoro.calibration import Calibration, calibration_file
from services.tts_kokoro.front import Front, Plan
from services.tts_kokoro.layout import FRAME
from services.tts_kokoro.reader import Reader
from services.tts_kokoro.speakers import Speakers
from services.tts_kokoro.windows import WindowedVocoder


class StreamingKokoro(Speakers):
    """Both ways of speaking have the same trim and gain, so they agree sample for sample."""

    def __init__(self, parts: DerivedFiles, reader: Reader) -> None:
        self._parts = parts
        super().__init__(parts.tables, reader)
        self._front = Front(parts)
        self._published = onnx.open_session(parts.graph("published"))
        self._windowed = WindowedVocoder(parts)

    def _become(self, reader: Reader) -> None:
        self.files = (calibration_file(self._parts, reader.voice_file),)
        self._calibration = Calibration.load(self.files[0])
        self._reader = reader

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        """Through the published vocoder."""
        parts = [np.zeros(0, np.float32)]
        for pause, plan in self._plans(text, speed, job):
            sound = onnx.run(self._published, plan.inputs, job)
            speech = sound[plan.speech.start * FRAME : plan.speech.stop * FRAME]
            parts.append(np.pad(speech * self._calibration.gain, (pause, 0)))
        return np.concatenate(parts)

    def stream(self, text: str, job: Job, speed: float = 1.0) -> Iterator[Samples]:
        for pause, plan in self._plans(text, speed, job):
            for window in self._windowed.run(plan, self._calibration.predict(plan.features), job):
                yield np.pad(window * self._calibration.gain, (pause, 0))
                pause = 0

    def _plans(self, text: str, speed: float, job: Job) -> Iterator[tuple[int, Plan]]:
        """Each sentence, and the samples of silence that go before it."""
        for at, sentence in enumerate(self._reader.sentences(text, speed)):
            yield SENTENCE_PAUSE if at else 0, self._front.plan(sentence, job)
