"""Estimates the echo's power at each frequency, from what the speaker has lately played.

It models power and not phase, so a drifting clock or a late report does not upset it. The echo is
taken to be the played spectra of the last 0.9 s, weighted by their age and coloured by the room.
Both are fitted as the reply plays, by multiplicative steps on the Itakura-Saito divergence.
"""

import numpy as np
from numpy.typing import NDArray

Power = NDArray[np.float64]

_AGES = 56  # frames of 16 ms: the longest delay, and the ring of a room after it
_FIRST_WEIGHT = 0.1  # louder than any real echo, so that none is taken for a person at first
_MEMORY = 0.02  # of the fit, in each frame
_MAX_RATIO = 6.0  # of heard to estimated power, so that a loud voice does not skew the fit
_SOUNDING = 1e-3  # the mean power of a played frame, about -54 dBFS

_QUIETEST = 8e-5  # white noise at -65 dBFS
_FLOOR_RISE = 1.015  # a frame, which is 4 dB a second
_FLOOR_MARGIN = 2.0  # a running minimum lies under the mean


class EchoEstimator:
    """An adaptive model of one room's echo and steady noise."""

    def __init__(self, bins: int) -> None:
        self._played = np.zeros((_AGES, bins))
        self._weights = np.full(_AGES, _FIRST_WEIGHT)
        self._colour = np.ones(bins)
        self._support, self._exposure = np.zeros(_AGES), np.zeros(_AGES)
        self._updates = 0
        self._floor = self._smooth = np.full(bins, _QUIETEST)

    def begin(self, room_tone: Power) -> None:
        """Starts a reply, taking the noise floor from `room_tone`."""
        self._floor = self._smooth = np.maximum(room_tone, _QUIETEST)

    def estimate(self, heard: Power, played: Power) -> Power:
        """The power of the echo and the steady noise in this frame."""
        self._played[:-1], self._played[-1] = self._played[1:], played
        echo = self._weights @ self._played * self._colour
        expected: Power = echo + self._floor
        self._smooth = 0.8 * self._smooth + 0.2 * heard
        floor = np.minimum(self._floor * _FLOOR_RISE, self._smooth * _FLOOR_MARGIN)
        self._floor = np.maximum(floor, _QUIETEST)
        # Learn only while the speaker plays: in a pause, any sound is a person's.
        if played.mean() > _SOUNDING:
            self._learn(np.minimum(heard / expected, _MAX_RATIO), echo, expected)
        return expected

    def _learn(self, ratio: Power, echo: Power, expected: Power) -> None:
        self._updates += 1
        step = max(_MEMORY, 1 / (self._updates + 2))
        share = self._colour / expected
        self._support += step * (self._weights * (self._played @ (share * ratio)) - self._support)
        self._exposure += step * (self._played @ share - self._exposure)
        # An age at which nothing has been played yet keeps its weight.
        weights = (self._support + 1e-6 * self._weights) / (self._exposure + 1e-6)
        self._weights = np.maximum(weights, max(1e-5 * weights.max(), 1e-8))
        step = max(_MEMORY, 2 / (self._updates + 30))
        self._colour = np.clip(self._colour * (1 + step * echo / expected * (ratio - 1)), 1e-3, 1e2)
