"""Piper on ONNX Runtime."""

import json
from pathlib import Path

import numpy as np
from piper import PiperConfig, PiperVoice

from common.audio import VOICE_RATE, Samples, resample
from common.bus.jobs import Job
from common.onnx import open_session


class Piper:
    def __init__(self, weights: Path) -> None:
        config = PiperConfig.from_dict(json.loads(Path(f"{weights}.json").read_bytes()))
        self._voice = PiperVoice(open_session(weights), config)

    def synthesise(self, text: str, job: Job) -> Samples:
        parts = [np.zeros(0, np.float32)]
        for sentence in self._voice.synthesize(text):
            parts.append(resample(sentence.audio_float_array, sentence.sample_rate, VOICE_RATE))
            job.checkpoint()
        return np.concatenate(parts)
