"""Runs Piper on ONNX Runtime."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from piper import PiperConfig, PiperVoice

from common.audio import VOICE_RATE, Samples, resample
from common.bus.jobs import Job
from common.models import onnx


class Piper:
    """The Piper engine, which makes a whole piece at a time."""

    def __init__(self, weights: Path) -> None:
        settings = Path(f"{weights}.json")
        self.files = (weights, settings)
        config = PiperConfig.from_dict(json.loads(settings.read_bytes()))
        self._voice = PiperVoice(onnx.open_session(weights), config)

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        sentences = [
            self._run(phonemes, speed, job) for phonemes in self._voice.phonemize(text) if phonemes
        ]
        samples = np.concatenate([np.zeros(0, np.float32), *sentences])
        return resample(samples, self._voice.config.sample_rate, VOICE_RATE)

    def _run(self, phonemes: list[str], speed: float, job: Job) -> Samples:
        """Runs the session directly, since Piper's own call cannot be cancelled."""
        config, ids = self._voice.config, self._voice.phonemes_to_ids(phonemes)
        scales = [config.noise_scale, config.length_scale / speed, config.noise_w_scale]
        inputs: dict[str, NDArray[Any]] = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array(scales, np.float32),
        }
        if config.num_speakers > 1:
            inputs["sid"] = np.array([config.default_speaker_id], np.int64)
        return onnx.run(self._voice.session, inputs, job)
