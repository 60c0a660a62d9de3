"""Measures how two renderings of the same speech differ."""

import numpy as np

from common.audio import VOICE_RATE, Samples

_WINDOW, _HOP, _FLOOR = 1024, 256, 0.01


def distance_db(one: Samples, other: Samples) -> float:
    """The mean absolute difference of their spectra."""

    def spectrum(sound: Samples) -> Samples:
        frames = np.lib.stride_tricks.sliding_window_view(sound, _WINDOW)[::_HOP]
        levels: Samples = 20 * np.log10(np.abs(np.fft.rfft(frames * np.hanning(_WINDOW))) + _FLOOR)
        return levels

    return float(np.abs(spectrum(one) - spectrum(other)).mean())


def join_steps(windows: list[Samples]) -> list[float]:
    """The step at each join, over the largest step within 5 ms of it. A click is far above 1."""
    steps, reach = np.abs(np.diff(np.concatenate(windows))), VOICE_RATE // 200
    joins = np.cumsum([len(one) for one in windows[:-1]]) - 1
    return [
        float(steps[at] / max(*steps[at - reach : at], *steps[at + 1 : at + reach], 1e-4))
        for at in joins
    ]
