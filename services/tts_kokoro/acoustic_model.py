"""Runs the part of Kokoro before its vocoder. It is quick, so it takes a whole sentence."""

from dataclasses import dataclass

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.models import onnx
from common.models.derived import DerivedFiles

# The model predicts each frame's energy: about -9 in silence, and over 0 in speech.
_SOUNDING = -5.0
_FRAMES_BEFORE, _FRAMES_AFTER = 2, 4


@dataclass(frozen=True)
class VocoderInput:
    """One sentence as the acoustic model encodes it for the vocoder."""

    features: Samples  # [1, channels, frames]
    excitation: Samples  # [1, samples]
    style: Samples
    speech: range  # its frames, less the silence at each end

    @property
    def inputs(self) -> onnx.Tensors:
        return {"features": self.features, "excitation": self.excitation, "style": self.style}


class AcousticModel:
    """Turns a sentence's phonemes into a `VocoderInput`."""

    def __init__(self, derived: DerivedFiles) -> None:
        self._session = onnx.open_session(derived.graph("front"), spins=False)

    def run(self, sentence: onnx.Tensors, job: Job) -> VocoderInput:
        made = onnx.run_for_all(self._session, sentence, job)
        energy = made["energy"].ravel()
        loud = np.flatnonzero(energy > _SOUNDING)
        first, last = (loud[0], loud[-1]) if len(loud) else (0, len(energy))
        speech = range(max(first - _FRAMES_BEFORE, 0), min(last + _FRAMES_AFTER, len(energy)))
        return VocoderInput(made["features"], made["excitation"], sentence["style"], speech)
