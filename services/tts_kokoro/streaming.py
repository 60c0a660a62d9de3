"""Runs Kokoro in two parts, so that a sentence is heard while it is being made."""

from collections.abc import Iterator

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.models import onnx
from common.models.derived import DerivedFiles
from common.speech.postprocess import SENTENCE_PAUSE
from services.tts_kokoro.acoustic_model import AcousticModel, VocoderInput
from services.tts_kokoro.calibration import Calibration, calibration_file
from services.tts_kokoro.engine import KokoroBase
from services.tts_kokoro.phonemiser import Phonemiser
from services.tts_kokoro.vocoder import WindowedVocoder
from services.tts_kokoro.vocoder_layout import FRAME


class StreamingKokoro(KokoroBase):
    """The engine that streams. Its whole pieces have the same trim, gain and length."""

    def __init__(self, derived: DerivedFiles, phonemiser: Phonemiser) -> None:
        self._derived = derived
        super().__init__(derived.tables, phonemiser)
        self._acoustic_model = AcousticModel(derived)
        self._original = onnx.open_session(derived.graph("published"))
        self._vocoder = WindowedVocoder(derived)

    def _set_voice(self, phonemiser: Phonemiser) -> None:
        self.files = (calibration_file(self._derived, phonemiser.voice_file),)
        self._calibration = Calibration.load(self.files[0])
        self._phonemiser = phonemiser

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        """Makes the whole piece with the original vocoder."""
        parts = [np.zeros(0, np.float32)]
        for pause, encoded in self._encode(text, speed, job):
            sound = onnx.run(self._original, encoded.inputs, job)
            speech = sound[encoded.speech.start * FRAME : encoded.speech.stop * FRAME]
            parts.append(np.pad(speech * self._calibration.gain, (pause, 0)))
        return np.concatenate(parts)

    def stream(self, text: str, job: Job, speed: float = 1.0) -> Iterator[Samples]:
        for pause, encoded in self._encode(text, speed, job):
            statistics = self._calibration.predict(encoded.features)
            for window in self._vocoder.run(encoded, statistics, job):
                yield np.pad(window * self._calibration.gain, (pause, 0))
                pause = 0

    def _encode(self, text: str, speed: float, job: Job) -> Iterator[tuple[int, VocoderInput]]:
        """Each sentence, and the samples of silence that go before it."""
        for at, sentence in enumerate(self._phonemiser.sentences(text, speed)):
            yield SENTENCE_PAUSE if at else 0, self._acoustic_model.run(sentence, job)
