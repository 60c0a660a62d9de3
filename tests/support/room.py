"""A made-up room, for tests that have no recordings."""

import numpy as np

from common.audio import MIC_RATE


def response():
    """A direct sound, and a ring that dies away in 0.4 s."""
    time = np.arange(int(0.4 * MIC_RATE)) / MIC_RATE
    ring = np.random.default_rng(1).normal(0, 0.04, len(time)) * 10 ** (-3 * time / 0.4)
    ring[0] = 1
    return ring.astype(np.float32)
