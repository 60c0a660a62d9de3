"""Runs Silero on torch, from its makers' package."""

import threading
from typing import Any

import torch
from silero_vad import load_silero_vad

from common.audio import MIC_RATE, VAD_WINDOW, Samples
from common.audio.silero import VadModel

# The model keeps one stream's state in itself, so it is saved and restored for each stream.
_STATE = ("_state", "_context", "_last_sr", "_last_batch_size")


class TorchSilero(VadModel):
    """The Silero model on torch, which can use a GPU."""

    def __init__(self, device: str) -> None:
        self._model = load_silero_vad().to(device)
        self._device = device
        self._busy = threading.Lock()  # a probe runs beside the microphones

    def stream(self) -> "_Stream":
        return _Stream(self)

    def score(self, samples: Samples, state: dict[str, Any]) -> list[float]:
        """`state` is empty at first, and is updated."""
        windows = torch.from_numpy(samples).to(self._device).reshape(-1, 1, VAD_WINDOW)
        scores = []
        for window in windows:
            with self._busy, torch.no_grad():
                self._model.reset_states()
                for name, value in state.items():
                    setattr(self._model, name, value)
                scores.append(float(self._model(window, MIC_RATE)))
                state |= {name: getattr(self._model, name) for name in _STATE}
        return scores


class _Stream:
    def __init__(self, silero: TorchSilero) -> None:
        self._silero = silero
        self._state: dict[str, Any] = {}

    def score(self, samples: Samples) -> list[float]:
        return self._silero.score(samples, self._state)
