"""Runs Whisper on CTranslate2: faster-whisper's ordinary path, and short windows on a GPU.

The last of an encoded full window of silence is put after each short one.
"""

from functools import cached_property
from pathlib import Path

import numpy as np
from ctranslate2 import DataType, Device, StorageView
from faster_whisper import WhisperModel

from common.audio import Samples
from common.bus.jobs import Job
from common.runtime import hardware
from services.stt.runner import FRAME, FULL_WINDOW, LANGUAGE, Generation, Preprocessor

# In frames. With less silence to attend to, the encoder gives words that loop.
_SHORTEST = 400
_SILENCE_AFTER = 100
_ENDING_FRAMES = 100


class CTranslate2Runner:
    """The `WhisperRunner` for a GPU, and the fallback on a CPU."""

    def __init__(self, folder: Path, preprocessor: Preprocessor, device: str = "cpu") -> None:
        self._preprocessor = preprocessor
        self._model = WhisperModel(
            str(folder),
            device,
            compute_type="int8" if device == "cpu" else "auto",  # the quickest that the GPU has
            cpu_threads=hardware.inference_threads(),
            num_workers=2,  # a caption and a final transcript can run at once
        )

    def transcribe_exactly(self, samples: Samples, job: Job) -> str:
        segments, _ = self._model.transcribe(samples, language=LANGUAGE)
        text = ""
        for segment in segments:
            job.checkpoint()
            text += segment.text
        return text.strip()

    def generate(self, clip: Samples, limit: int, job: Job, *, short: bool) -> Generation:
        frames = max(len(clip) // FRAME + _SILENCE_AFTER, _SHORTEST) if short else FULL_WINDOW
        encoded = self._encode(clip, min(frames, FULL_WINDOW))
        if frames + _ENDING_FRAMES <= FULL_WINDOW:
            encoded = np.concatenate([encoded, self._ending], axis=1)
        job.checkpoint()
        (result,) = self._model.model.generate(
            StorageView.from_array(encoded),
            [self._preprocessor.prompt],
            beam_size=1,
            max_length=2 * limit,  # it writes at most half of this
            suppress_tokens=self._preprocessor.suppressed,
            return_scores=True,
            return_no_speech_prob=True,
        )
        return Generation(result.sequences_ids[0], result.scores[0], result.no_speech_prob)

    @cached_property
    def _ending(self) -> Samples:
        return self._encode(np.zeros(0, np.float32), FULL_WINDOW)[:, -_ENDING_FRAMES:].copy()

    def _encode(self, clip: Samples, frames: int) -> Samples:
        encoded = self._model.encode(self._preprocessor.features(clip, frames))
        return np.array(encoded.to_device(Device.cpu).to(DataType.float32))
