"""Turns text into Kokoro's inputs: phonemes from espeak-ng, and the voice's style."""

import json
import textwrap
import threading
from pathlib import Path

import numpy as np
from piper.phonemize_espeak import EspeakPhonemizer

from common.audio import Samples
from common.models.onnx import Tensors
from common.runtime.errors import UserError

_MAX_PHONEMES = 510
_STYLE_SIZE = 256
_PAD = 0
_ESPEAK = threading.Lock()  # it has one state, and a voice may be prepared while another speaks


class Phonemiser:
    """Makes the model's inputs for one voice."""

    def __init__(self, folder: Path, voice: str) -> None:
        self.folder = folder
        self.voice_file = folder / "voices" / f"{voice}.bin"
        self._styles = _read_styles(self.voice_file)
        # A voice's name starts with its accent: a for American, b for British.
        self._accent = "en-gb-x-rp" if voice.startswith("b") else "en-us"
        tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        self._ids: dict[str, int] = tokenizer["model"]["vocab"]
        with _ESPEAK:
            self._espeak = EspeakPhonemizer()

    def sentences(self, text: str, speed: float = 1.0) -> list[Tensors]:
        """Returns the inputs for each sentence. One that is too long comes in parts."""
        with _ESPEAK:
            sentences = self._espeak.phonemize(self._accent, text)
        inputs = []
        for sentence in sentences:
            known = "".join(phoneme for phoneme in sentence if phoneme in self._ids)
            inputs += [self._inputs(run, speed) for run in textwrap.wrap(known, _MAX_PHONEMES)]
        return inputs

    def _inputs(self, phonemes: str, speed: float) -> Tensors:
        ids = [self._ids[phoneme] for phoneme in phonemes]
        return {
            "input_ids": np.array([[_PAD, *ids, _PAD]], np.int64),
            "style": self._styles[len(ids) - 1],  # a voice has a style for each length
            "speed": np.array([speed], np.float32),
        }


def _read_styles(file: Path) -> Samples:
    if not file.is_file():
        voices, voice = file.parent, file.stem
        choices = ", ".join(sorted(other.stem for other in voices.glob("*.bin")))
        raise UserError(f"{voices} has no {voice}. Set tts_kokoro.voice to one of: {choices}.")
    return np.fromfile(file, np.float32).reshape(_MAX_PHONEMES, 1, _STYLE_SIZE)
