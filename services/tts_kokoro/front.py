"""All of Kokoro before its vocoder. It is quick, so it runs on a whole sentence."""

from dataclasses import dataclass

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.models import onnx
from common.models.derived import DerivedFiles

# The model plans each frame's energy: about -9 in silence, and over 0 in speech.
_SOUNDING = -5.0
_FRAMES_BEFORE, _FRAMES_AFTER = 2, 4


@dataclass(frozen=True)
class Plan:
    """What the vocoder makes a sentence from."""

    features: Samples  # [1, channels, frames]
    excitation: Samples  # [1, samples]
    style: Samples
    speech: range  # its frames, less the silence at each end

    @property
    def inputs(self) -> onnx.Tensors:
        return {"features": self.features, "excitation": self.excitation, "style": self.style}


class Front:
    def __init__(self, parts: DerivedFiles) -> None:
        self._session = onnx.open_session(parts.graph("front"), spins=False)

    def plan(self, sentence: onnx.Tensors, job: Job) -> Plan:
        made = onnx.run_for_all(self._session, sentence, job)
        energy = made["energy"].ravel()
        loud = np.flatnonzero(energy > _SOUNDING)
        first, last = (loud[0], loud[-1]) if len(loud) else (0, len(energy))
        speech = range(max(first - _FRAMES_BEFORE, 0), min(last + _FRAMES_AFTER, len(energy)))
        return Plan(made["features"], made["excitation"], sentence["style"], speech)
