"""Computes confidence intervals for the evaluation's figures."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

DEFAULT_LEVEL = 0.95
# A comparison looks at a dozen figures at once, and at 95% one of them would often stray.
COMPARISON_LEVEL = 0.99

_RESAMPLES = 2_000


class Estimate(NamedTuple):
    """A value and its confidence interval."""

    value: float
    low: float
    high: float


def share(passed: int, total: int, level: float = DEFAULT_LEVEL) -> Estimate:
    """Returns Wilson's interval, which is accurate even near 0 and 1."""
    z, value = NormalDist().inv_cdf((1 + level) / 2), passed / total
    middle = (passed + z**2 / 2) / (total + z**2)
    reach = z * math.sqrt(passed * (1 - value) + z**2 / 4) / (total + z**2)
    return Estimate(value, min(max(middle - reach, 0), value), max(min(middle + reach, 1), value))


def paired_change(better: int, worse: int, total: int) -> Estimate:
    """Estimates the change in the share that pass, from the cases that differ."""
    if not (differing := better + worse):
        return Estimate(0, 0, 0)
    won = share(better, differing, COMPARISON_LEVEL)
    return Estimate(*((2 * one - 1) * differing / total for one in won))


def bootstrap(
    rows: ArrayLike, figure: Callable[[NDArray[np.float64]], float], level: float = DEFAULT_LEVEL
) -> Estimate:
    """Returns a bootstrap interval. It is seeded, so rescoring a run gives the same result."""
    table, draw = np.asarray(rows, np.float64), np.random.default_rng(0)
    figures = [figure(draw.choice(table, len(table))) for _ in range(_RESAMPLES)]
    low, high = np.quantile(figures, [(1 - level) / 2, (1 + level) / 2])
    return Estimate(float(figure(table)), float(low), float(high))


def median(values: Sequence[float], level: float = DEFAULT_LEVEL) -> Estimate:
    return bootstrap(values, lambda drawn: float(np.median(drawn)), level)
