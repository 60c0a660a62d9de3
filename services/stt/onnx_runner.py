"""Runs Whisper on ONNX Runtime, which is quicker on a CPU and can be cancelled at once.

Whisper needs the padding's silence to attend to, but one frame of it is much like the next. So a
few frames, spread over the rest of the window, are encoded with the speech, and attention gives
each of them the weight of all the frames that it stands for.
"""

import os
from pathlib import Path

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.models import onnx
from common.models.derived import DerivedFiles
from services.stt.runner import FRAME, FULL_WINDOW, Generation, Preprocessor

_SILENCE_AFTER = 3  # frames that are all encoded
_PADDING_FRAMES = 100  # with under about 80, one of them can take all of the attention
_SPREAD = 1.3  # they lie closer together near the speech
_LAST_FRAMES = 2  # the window's edge makes these unlike the others
_NEXT = "next."


class OnnxRunner:
    """The `WhisperRunner` for a CPU, which uses the derived graphs."""

    def __init__(self, derived: DerivedFiles, preprocessor: Preprocessor) -> None:
        self._preprocessor = preprocessor
        self._encoder = onnx.open_session(derived.graph("encoder"))
        self._decoder = onnx.open_session(derived.graph("decoder"))
        # Too large to hold in memory for the few rows that are needed.
        self._embeddings = os.open(embeddings_file(derived), os.O_RDONLY)
        with np.load(derived.tables) as arrays:
            self._steps, self._places = arrays["steps"], arrays["places"]
        self._blanks = [*preprocessor.tokenizer.encode(" "), preprocessor.tokenizer.eot]

    def generate(self, clip: Samples, limit: int, job: Job, *, short: bool) -> Generation:
        tokenizer, prompt = self._preprocessor.tokenizer, self._preprocessor.prompt
        frames = len(clip) // FRAME + _SILENCE_AFTER if short else FULL_WINDOW
        state = self._encode(clip, min(frames, FULL_WINDOW), job)
        logits = self._step(prompt, 0, state, job)
        no_speech = float(np.exp(_log_softmax(logits[0])[tokenizer.no_speech]))
        logits[-1, self._blanks] = -np.inf
        tokens: list[int] = []
        total = 0.0
        while True:
            logits[-1, self._preprocessor.suppressed] = -np.inf
            token = int(logits[-1].argmax())
            total += float(_log_softmax(logits[-1])[token])
            if token != tokenizer.eot:
                tokens.append(token)
            if token == tokenizer.eot or len(tokens) == limit:
                return Generation(tokens, total / len(tokens), no_speech)
            logits = self._step([token], len(prompt) + len(tokens) - 1, state, job)

    def _encode(self, clip: Samples, frames: int, job: Job) -> onnx.Tensors:
        """Runs the encoder, and returns the decoder's state before any token."""
        edges = _stretches(frames)
        places = ((edges[:-1] + edges[1:]) // 2).astype(np.float32)
        bias = np.log(np.diff(edges), dtype=np.float32)[None, None, None]
        inputs = {
            "features": self._preprocessor.features(clip, len(places))[None],
            "places": places,
            "bias": bias.repeat(len(places), axis=2),
        }
        sound = onnx.run_for_all(self._encoder, inputs, job)
        words = {name.replace("sound", "words"): one[:, :, :0] for name, one in sound.items()}
        return sound | words | {"bias": bias}

    def _step(self, tokens: list[int], place: int, state: onnx.Tensors, job: Job) -> Samples:
        """The logits after each of `tokens`. It brings `state` up to date."""
        width = self._places.shape[1]
        rows = [
            np.frombuffer(os.pread(self._embeddings, width, one * width), np.int8) for one in tokens
        ]
        embeddings = np.array(rows) * self._steps[tokens, None]
        state["embedded"] = (embeddings + self._places[place : place + len(tokens)])[None]
        state["bias"] = state["bias"][:, :, :1].repeat(len(tokens), axis=2)
        made = onnx.run_for_all(self._decoder, state, job, free_scratch=False)
        logits: Samples = made.pop("logits")[0]
        state |= {name.removeprefix(_NEXT): kept for name, kept in made.items()}
        return logits


def embeddings_file(derived: DerivedFiles) -> Path:
    return derived.folder / "embeddings.int8"


def _stretches(frames: int) -> Samples:
    """The edges of the stretches of the window that are each encoded as one frame."""
    end = FULL_WINDOW - _LAST_FRAMES
    padding = frames + max(end - frames, 0) * np.linspace(0, 1, _PADDING_FRAMES + 1) ** _SPREAD
    edges = [np.arange(frames), padding.round(), np.arange(end, FULL_WINDOW + 1)]
    return np.unique(np.concatenate(edges, dtype=np.float32))


def _log_softmax(logits: Samples) -> Samples:
    shifted: Samples = logits - logits.max()
    return shifted - np.float32(np.log(np.exp(shifted).sum()))
