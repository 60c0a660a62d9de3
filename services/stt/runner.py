"""The interface and the preprocessing that both of Whisper's runtimes share.

Whisper's ordinary path pads every clip to the full window, and encoding that is most of its time.
It also takes a shorter one, but it looks for the window's end, and loops if there is none. So each
runner has its own way to stand in for the padding.
"""

import inspect
import json
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import tokenizers
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from common.audio import MIC_RATE, Samples
from common.bus.jobs import Job

LANGUAGE = "en"

FRAME = MIC_RATE // 50  # the samples of one frame of the encoder
FULL_WINDOW = 1500  # frames

_MULTILINGUAL_END = 50_257  # an English-only model's is one less


class Generation(NamedTuple):
    """The tokens that a runner generated, and its confidence."""

    tokens: list[int]
    log_probability: float  # for each token
    no_speech_probability: float


class WhisperRunner(Protocol):
    """A runtime that can run Whisper's encoder and decoder."""

    def generate(self, clip: Samples, limit: int, job: Job, *, short: bool) -> Generation:
        """Decodes greedily, until the text ends or there are `limit` tokens."""


class Preprocessor:
    """Whisper's tokenizer, prompt and feature extractor."""

    def __init__(self, folder: Path) -> None:
        vocabulary = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        multilingual = vocabulary.token_to_id("<|endoftext|>") == _MULTILINGUAL_END
        self.tokenizer = Tokenizer(vocabulary, multilingual, "transcribe", LANGUAGE)
        self.prompt: list[int] = [*self.tokenizer.sot_sequence, self.tokenizer.no_timestamps]
        self.suppressed: list[int] = list(get_suppressed_tokens(self.tokenizer, [-1]))
        file = folder / "preprocessor_config.json"  # only some models have one
        settings = json.loads(file.read_bytes()) if file.exists() else {}
        known = inspect.signature(FeatureExtractor).parameters.keys() & settings.keys()
        self._extract = FeatureExtractor(**{name: settings[name] for name in known})

    def features(self, clip: Samples, frames: int) -> Samples:
        """Returns the log-mel features of `clip`, padded to `frames` encoder frames."""
        padded = np.pad(clip, (0, frames * FRAME - len(clip)))
        return np.ascontiguousarray(self._extract(padded)[:, : 2 * frames], np.float32)
