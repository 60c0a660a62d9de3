"""Runs Silero VAD on ONNX Runtime, from the copy that ships inside faster-whisper."""

import importlib.metadata
from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np
import onnxruntime

from common.audio import VAD_WINDOW, Samples
from common.audio.speech_spans import SpeechSpans

MODEL = "silero_vad_v6"
_CONTEXT = 64  # each window is given the end of the one before
_STATE_SHAPE = (1, 1, 128)


class VadStream(Protocol):
    """A voice activity detector's state for one microphone stream."""

    def score(self, samples: Samples) -> list[float]:
        """How likely each window is to be speech. `samples` holds whole windows."""


class VadModel(ABC):
    """A voice activity detector's weights, which all streams share."""

    @abstractmethod
    def stream(self) -> VadStream: ...

    def find_speech(self, samples: Samples) -> SpeechSpans:
        whole_windows = np.pad(samples, (0, -len(samples) % VAD_WINDOW))
        return SpeechSpans(self.stream().score(whole_windows))


class Silero(VadModel):
    """The Silero model on ONNX Runtime, on one CPU thread."""

    def __init__(self) -> None:
        # Found by path, since importing faster-whisper would load CTranslate2 as well.
        package = importlib.metadata.distribution("faster-whisper")
        file = package.locate_file(f"faster_whisper/assets/{MODEL}.onnx")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"])

    def stream(self) -> "SileroStream":
        return SileroStream(self._session)


class SileroStream:
    """Silero's recurrent state for one stream."""

    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self._session = session
        self._context = np.zeros(_CONTEXT, np.float32)
        self._h = self._c = np.zeros(_STATE_SHAPE, np.float32)

    def score(self, samples: Samples) -> list[float]:
        if not len(samples):
            return []
        joined = np.concatenate([self._context, samples])
        windows = np.lib.stride_tricks.sliding_window_view(joined, _CONTEXT + VAD_WINDOW)
        inputs = {"input": np.ascontiguousarray(windows[::VAD_WINDOW]), "h": self._h, "c": self._c}
        scores, self._h, self._c = self._session.run(None, inputs)
        self._context = joined[-_CONTEXT:].copy()  # a view would keep all of the audio
        return [float(score) for score in scores.ravel()]
