"""Detects the wake word with microWakeWord."""

import math
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures

from common.config.live import LiveConfig
from common.config.wake_word import WakeWord, package_file, usable_wake_word
from common.runtime.errors import UserError

_FEATURES = 40  # that the front end makes from each 10 ms
_POLL_S = 1.0


class WakeWordDetector:
    """Scores one microphone stream for the wake word."""

    def __init__(self, word: WakeWord) -> None:
        assert word.model
        self.word = word
        self._features = MicroWakeWordFeatures()
        self._model = _CheckedModel(
            word.model.stem,
            wake_word=word.phrase,
            tflite_model=word.model,
            probability_cutoff=word.cutoff,
            sliding_window_size=word.smoothing,
            trained_languages=[],
            libtensorflowlite_c_path=_library(),
        )

    def score(self, pcm: bytes) -> float:
        """How likely it is that the word ended in `pcm`."""
        scores = map(self._model.process_streaming_prob, self._features.process_streaming(pcm))
        return max(filter(None, scores), default=0.0)


class WakeWordSetting:
    """Follows `home.wake_word`, which may change at any time, and checks its model."""

    def __init__(self, live_config: LiveConfig) -> None:
        self._live_config = live_config
        self._polled_at = -math.inf
        self._tried: object = None
        self._word, self._problems = WakeWord(""), list[str]()

    def word(self) -> WakeWord:
        if time.monotonic() - self._polled_at >= _POLL_S:
            self._polled_at = time.monotonic()
            self._live_config.reload()  # polled with the model's file, which may be anywhere
            setting = self._live_config.config().home.wake_word
            word, problem = usable_wake_word(self._live_config.home, setting)
            if (found := (word, problem, _version(word.model))) != self._tried:
                self._tried = found
                self._load(word, problem)
        return self._word

    def problems(self) -> list[str]:
        self.word()
        return self._problems

    def _load(self, word: WakeWord, problem: str | None) -> None:
        try:
            if word.model:
                WakeWordDetector(word)
        except UserError as error:
            word = WakeWord(word.phrase)
            problem = f"{error} Meanwhile {word.phrase} is sought in transcripts."
        self._word, self._problems = word, [problem] if problem else []


class _CheckedModel(MicroWakeWord):
    def _load_model(self) -> None:
        """Checks the file first, since the library would crash on a wrong one."""
        lib = self.lib
        self.model = lib.TfLiteModelCreateFromFile(self.model_path)
        self.interpreter = self.model and lib.TfLiteInterpreterCreate(self.model, None)
        fits = bool(self.interpreter) and not lib.TfLiteInterpreterAllocateTensors(self.interpreter)
        if fits:
            tensor = lib.TfLiteInterpreterGetInputTensor(self.interpreter, 0)
            is_flat = lib.TfLiteTensorNumDims(tensor) == 3
            row = is_flat and lib.TfLiteTensorByteSize(tensor) / lib.TfLiteTensorDim(tensor, 1)
            fits = row == _FEATURES
        self.close()
        if not fits:
            raise UserError(f"{self.tflite_model} is not a microWakeWord model, or is damaged.")
        super()._load_model()


def _version(model: Path | None) -> tuple[int, int] | None:
    """Returns a fingerprint that changes when a damaged model is replaced."""
    with suppress(OSError):
        if model:
            status = model.stat()
            return status.st_size, status.st_ctime_ns
    return None


@cache
def _library() -> Path:
    return next(package_file("pymicro_wakeword/lib").glob("*tensorflowlite_c.*"))
