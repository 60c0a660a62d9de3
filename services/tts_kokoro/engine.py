"""Kokoro on ONNX Runtime, with phonemes from espeak-ng."""

import json
import textwrap
from pathlib import Path

import numpy as np
from piper.phonemize_espeak import EspeakPhonemizer

from common import onnx
from common.audio import Samples
from common.bus.jobs import Job
from common.errors import UserError

_MAX_PHONEMES = 510
_STYLE_SIZE = 256
_PAD = 0


class Kokoro:
    def __init__(self, weights: Path, folder: Path, voice: str) -> None:
        styles = folder / "voices" / f"{voice}.bin"
        self.files = (weights, styles)
        self._styles = _read_styles(styles)
        # A voice's name starts with its accent: a for American, b for British.
        self._accent = "en-gb-x-rp" if voice.startswith("b") else "en-us"
        tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        self._ids: dict[str, int] = tokenizer["model"]["vocab"]
        self._espeak = EspeakPhonemizer()
        self._session = onnx.open_session(weights)

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        parts = [np.zeros(0, np.float32)]
        for sentence in self._espeak.phonemize(self._accent, text):
            known = "".join(phoneme for phoneme in sentence if phoneme in self._ids)
            parts += [self._run(run, speed, job) for run in textwrap.wrap(known, _MAX_PHONEMES)]
        return np.concatenate(parts)

    def _run(self, phonemes: str, speed: float, job: Job) -> Samples:
        ids = [self._ids[phoneme] for phoneme in phonemes]
        inputs = {
            "input_ids": np.array([[_PAD, *ids, _PAD]], np.int64),
            "style": self._styles[len(ids) - 1],  # a voice has a style for each length
            "speed": np.array([speed], np.float32),
        }
        return onnx.run(self._session, inputs, job)


def _read_styles(file: Path) -> Samples:
    if not file.is_file():
        voices, voice = file.parent, file.stem
        choices = ", ".join(sorted(other.stem for other in voices.glob("*.bin")))
        raise UserError(f"{voices} has no {voice}. Set tts_kokoro.voice to one of: {choices}.")
    return np.fromfile(file, np.float32).reshape(_MAX_PHONEMES, 1, _STYLE_SIZE)
