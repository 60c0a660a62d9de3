"""Predicts what streaming must know of a sentence in advance: its norms' statistics and gain.

The vocoder normalises each layer by a mean and a deviation over the whole sentence. For one voice,
these follow closely from the mean and deviation of the vocoder's input, so a ridge regression on a
few sentences predicts them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from common.audio import Samples
from common.models.derived import DerivedFiles, stamp

_RIDGE = 0.02
_LEAK = 0.1  # the vocoder's first activation


class NormStatistics(NamedTuple):
    """The mean and deviation for each channel of each norm, in order."""

    mean: Samples
    deviation: Samples


@dataclass(frozen=True)
class Calibration:
    """One voice's regression and gain. The field names are keys in its stored file."""

    centre: Samples
    spread: Samples
    examples: Samples
    weights: Samples  # of each example
    average: Samples
    gain: Samples

    @classmethod
    def fit(
        cls, features: Sequence[Samples], truths: Sequence[NormStatistics], gain: float
    ) -> Self:
        summaries = np.array([_summary(one) for one in features])
        centre = summaries.mean(axis=0)
        spread = (summaries.std(axis=0) + 1e-6) * len(centre) ** 0.5
        examples = (summaries - centre) / spread
        targets = np.array([np.concatenate([one.mean, np.log(one.deviation)]) for one in truths])
        likeness = examples @ examples.T + _RIDGE * np.eye(len(examples), dtype=np.float32)
        weights = np.linalg.solve(likeness, targets - targets.mean(axis=0))
        return cls(centre, spread, examples, weights, targets.mean(axis=0), np.array(gain, "f"))

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file) as arrays:
            return cls(**arrays)

    def predict(self, features: Samples) -> NormStatistics:
        likeness = self.examples @ ((_summary(features) - self.centre) / self.spread)
        mean, log_deviation = np.split(self.average + likeness @ self.weights, 2)
        return NormStatistics(mean, np.exp(log_deviation))


def _summary(features: Samples) -> Samples:
    active = np.maximum(features[0], _LEAK * features[0])
    return np.concatenate([active.mean(axis=1), active.std(axis=1)])


def calibration_file(derived: DerivedFiles, voice_file: Path) -> Path:
    return derived.folder / f"{voice_file.stem}-{stamp(voice_file)}.npz"
