"""Trims, levels and pads synthesised audio, so that every voice comes out alike."""

import numpy as np

from common.audio import VOICE_RATE, Samples, level_db

SENTENCE_PAUSE = int(0.25 * VOICE_RATE)
_CLAUSE_PAUSE = int(0.08 * VOICE_RATE)

_LEVEL_DB = -22.0
_MAX_PEAK = 0.98
_SILENCE = 0.02  # of the peak
_BEFORE_S = 0.03  # soft first sounds start under that threshold
_AFTER_S = 0.08


def trim_and_level(samples: Samples, text: str) -> Samples:
    """Trims the model's silences, evens the loudness, and adds the pause that follows `text`."""
    peak = float(np.abs(samples).max(initial=0))
    if not 0 < peak < np.inf:
        return samples[:0]
    sounding = np.flatnonzero(np.abs(samples) > peak * _SILENCE)
    start = max(0, sounding[0] - int(_BEFORE_S * VOICE_RATE))
    trimmed = samples[start : sounding[-1] + int(_AFTER_S * VOICE_RATE)]
    return np.concatenate([trimmed * np.float32(level_gain(trimmed)), pause_after(text)])


def level_gain(speech: Samples, headroom: float = 1.0, *, level: float = _LEVEL_DB) -> float:
    peak = headroom * float(np.abs(speech).max())
    return float(min(10 ** ((level - level_db(speech)) / 20), _MAX_PEAK / peak))


def pause_after(text: str) -> Samples:
    return np.zeros(_CLAUSE_PAUSE if text.endswith((",", ";", ":")) else SENTENCE_PAUSE, np.float32)


def is_sound(samples: Samples) -> bool:
    return bool(samples.any() and np.isfinite(samples).all())
