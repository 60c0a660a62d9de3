"""Runs Kokoro on torch, from its makers' package."""

from pathlib import Path

import numpy as np
import torch
from kokoro import KModel

from common.audio import Samples
from common.bus.jobs import Job
from common.models import torch_models
from services.tts_kokoro.engine import KokoroBase
from services.tts_kokoro.phonemiser import Phonemiser

_REPOSITORY = "hexgrad/Kokoro-82M"  # only a label, since both files are given
_PARTS = {"bert", "bert_encoder", "predictor", "text_encoder", "decoder"}


class TorchKokoro(KokoroBase):
    """The engine for a GPU, which makes a whole sentence at a time."""

    def __init__(self, weights: Path, phonemiser: Phonemiser, device: str) -> None:
        super().__init__(weights, phonemiser)
        torch_models.set_up(device)
        # The package would leave a missing part with random weights.
        if missing := _PARTS - set(torch.load(weights, map_location="meta", weights_only=True)):
            raise ValueError(f"it has no {min(missing)}")
        config = str(weights.with_name("config.json"))
        self._model = KModel(_REPOSITORY, config, str(weights)).to(device).eval()
        self._device = device
        self._cancel_hook = torch_models.CancelHook()
        self._cancel_hook.attach(self._model)

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        parts = [np.zeros(0, np.float32)]
        with self._cancel_hook.for_job(job):
            for inputs in self._phonemiser.sentences(text):
                ids = torch.from_numpy(inputs["input_ids"]).to(self._device)
                style = torch.from_numpy(inputs["style"]).to(self._device)
                sound, _ = self._model.forward_with_tokens(ids, style, speed)
                parts.append(sound.float().cpu().numpy())
        return np.concatenate(parts)
