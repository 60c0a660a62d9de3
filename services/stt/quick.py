"""The same weights on ONNX Runtime, which writes sooner on a CPU and stops when it is told to.

The encoder needs the padding's silence to attend to, but that silence is much the same each time.
So only the speech is encoded, and each layer attends to stored frames of a silent window.
"""

import os
from pathlib import Path

import numpy as np

from common import onnx
from common.audio import Samples
from common.bus.jobs import Job
from common.models.derived import Derived
from services.stt.runner import ENDING_FRAMES, FRAME, FULL_WINDOW, Frontend, Written

QUIET_STRIDE = 4  # one stored frame in this many; with half as many, Whisper small loops

_SILENCE_AFTER = 25  # frames that are really encoded
_NEXT = "next."


class QuickRunner:
    device = "cpu"

    def __init__(self, parts: Derived, frontend: Frontend) -> None:
        self._frontend = frontend
        self._encoder = onnx.open_session(parts.graph("encoder"))
        self._decoder = onnx.open_session(parts.graph("decoder"))
        self._embeddings = os.open(
            embeddings_file(parts), os.O_RDONLY
        )  # too large to hold for a few rows
        with np.load(parts.tables) as arrays:
            self._steps, self._places = arrays["steps"], arrays["places"]
            self._ending = arrays["ending"]
            self._quiet = {name: arrays[name] for name in arrays if name.startswith("quiet")}
        self._blanks = [*frontend.tokenizer.encode(" "), frontend.tokenizer.eot]

    def write(self, clip: Samples, limit: int, job: Job, *, short: bool) -> Written:
        tokenizer, prompt = self._frontend.tokenizer, self._frontend.prompt
        frames = len(clip) // FRAME + _SILENCE_AFTER if short else FULL_WINDOW
        state = self._listen(clip, min(frames, FULL_WINDOW), job)
        logits = self._step(prompt, 0, state, job)
        no_speech = float(np.exp(_log_softmax(logits[0])[tokenizer.no_speech]))
        logits[-1, self._blanks] = -np.inf
        tokens: list[int] = []
        total = 0.0
        while True:
            logits[-1, self._frontend.suppressed] = -np.inf
            token = int(logits[-1].argmax())
            total += float(_log_softmax(logits[-1])[token])
            if token != tokenizer.eot:
                tokens.append(token)
            if token == tokenizer.eot or len(tokens) == limit:
                return Written(tokens, total / len(tokens), no_speech)
            logits = self._step([token], len(prompt) + len(tokens) - 1, state, job)

    def _listen(self, clip: Samples, frames: int, job: Job) -> onnx.Tensors:
        """The decoder's state before any token."""
        inputs = {name: one[:, -(-frames // QUIET_STRIDE) :] for name, one in self._quiet.items()}
        inputs["ending"] = self._ending[:, max(frames + ENDING_FRAMES - FULL_WINDOW, 0) :]
        inputs["features"] = self._frontend.features(clip, frames)[None]
        sound = onnx.run_for_all(self._encoder, inputs, job, starting="sound")
        return sound | {
            name.replace("sound", "words"): one[:, :, :0] for name, one in sound.items()
        }

    def _step(self, tokens: list[int], place: int, state: onnx.Tensors, job: Job) -> Samples:
        """The logits after each of `tokens`. It brings `state` up to date."""
        width = self._places.shape[1]
        rows = [
            np.frombuffer(os.pread(self._embeddings, width, one * width), np.int8) for one in tokens
        ]
        meanings = np.array(rows) * self._steps[tokens, None]
        state["embedded"] = (meanings + self._places[place : place + len(tokens)])[None]
        made = onnx.run_for_all(self._decoder, state, job, gives_back=False)
        logits: Samples = made.pop("logits")[0]
        state |= {name.removeprefix(_NEXT): kept for name, kept in made.items()}
        return logits


def embeddings_file(parts: Derived) -> Path:
    return parts.folder / "embeddings.int8"


def _log_softmax(logits: Samples) -> Samples:
    shifted: Samples = logits - logits.max()
    return shifted - np.float32(np.log(np.exp(shifted).sum()))
