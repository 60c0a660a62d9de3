"""How far a figure might move if the run were made again."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

USUAL = 0.95
# A comparison looks at a dozen figures at once, and at 95% one of them would often stray.
FOR_A_CHANGE = 0.99

_RESAMPLES = 2_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share(passed: int, total: int, level: float = USUAL) -> Estimate:
    """Wilson's interval, which holds also near 0 and 1."""
    z, value = NormalDist().inv_cdf((1 + level) / 2), passed / total
    middle = (passed + z**2 / 2) / (total + z**2)
    reach = z * math.sqrt(passed * (1 - value) + z**2 / 4) / (total + z**2)
    return Estimate(value, min(max(middle - reach, 0), value), max(min(middle + reach, 1), value))


def paired_change(better: int, worse: int, total: int) -> Estimate:
    """In the share of `total` cases that pass. Only those that differ are evidence."""
    if not (differing := better + worse):
        return Estimate(0, 0, 0)
    won = share(better, differing, FOR_A_CHANGE)
    return Estimate(*((2 * one - 1) * differing / total for one in won))


def resampled(
    rows: ArrayLike, figure: Callable[[NDArray[np.float64]], float], level: float = USUAL
) -> Estimate:
    """By the bootstrap. It is seeded, so a run that is scored again gets the same interval."""
    table, draw = np.asarray(rows, np.float64), np.random.default_rng(0)
    figures = [figure(draw.choice(table, len(table))) for _ in range(_RESAMPLES)]
    low, high = np.quantile(figures, [(1 - level) / 2, (1 + level) / 2])
    return Estimate(float(figure(table)), float(low), float(high))


def median(values: Sequence[float], level: float = USUAL) -> Estimate:
    return resampled(values, lambda drawn: float(np.median(drawn)), level)
