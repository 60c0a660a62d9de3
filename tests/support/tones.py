"""Speech for the scripted services: a tone for each character, which can be read back exactly.

It survives resampling and compression, and sound that is lost or doubled shows in the words.
"""

import numpy as np

from common.audio import MIC_RATE

CHARACTER_S = 0.05  # a little quicker than a person
_TONE_SHARE = 0.8  # the rest is a gap, which parts doubled letters
_LOWEST_HZ, _STEP_HZ = 400, 30  # all below the 4 kHz that a telephone's rate can carry
_CHARACTERS = bytes(range(32, 127)).decode()
_BLOCK = MIC_RATE // 400  # a period of the lowest tone
_SHORTEST = 4 * _BLOCK
_FLOOR = 0.005
_SPECTRUM = 4096


def as_tones(text, rate=MIC_RATE, speed=1.0):
    """With no silence at either end."""
    time = np.arange(int(CHARACTER_S / speed * rate))
    length = int(_TONE_SHARE * len(time))
    ramps = np.clip(np.minimum(time, length - time) / (length / 10), 0, 1)
    sounds = [
        # Uneven, as speech is, so that an echo lines up with it in only one place.
        (0.2 + 0.1 * (code % 3 == 0)) * ramps * np.sin(2 * np.pi * _hertz(code) * time / rate)
        for code in text.encode("ascii", "replace")
    ]
    return np.concatenate(sounds)[: length - len(time)].astype(np.float32)


def read_tones(samples):
    """The text in sound at MIC_RATE. Silence and noise have none."""
    blocks = samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    levels = np.abs(blocks).max(axis=1, initial=0)
    is_tone = levels > max(_FLOOR, 0.3 * levels.max(initial=0))
    edges = _BLOCK * np.flatnonzero(np.diff(is_tone, prepend=False, append=False))
    tones = (samples[start:end] for start, end in edges.reshape(-1, 2))
    return "".join(_character(tone) for tone in tones if len(tone) >= _SHORTEST).strip()


def _hertz(code):
    return _LOWEST_HZ + _STEP_HZ * (code - ord(_CHARACTERS[0]))


def _character(tone):
    tone = tone[:_SPECTRUM]
    power = np.abs(np.fft.rfft(tone * np.hanning(len(tone)), _SPECTRUM)) ** 2
    peak, width = power.argmax(), 2 * _SPECTRUM // len(tone)
    index = round((peak * MIC_RATE / _SPECTRUM - _LOWEST_HZ) / _STEP_HZ)
    is_pure = power[max(peak - width, 0) : peak + width].sum() > 0.7 * power.sum()
    return _CHARACTERS[index] if is_pure and 0 <= index < len(_CHARACTERS) else ""
