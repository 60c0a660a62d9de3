"""Simulates what a microphone hears: the speaker's echo, a quiet hiss, and other sounds."""

from dataclasses import dataclass

import numpy as np

from common.audio import MIC_RATE, VOICE_RATE, Samples, level_db

BLOCK = MIC_RATE // 50
HISS_DB = -60.0

_TAPS = np.arange(-11, 13)
_CUTOFF = 0.95 * MIC_RATE / VOICE_RATE


@dataclass(frozen=True)
class Echo:
    """The path from the speaker to the microphone."""

    response: Samples  # at MIC_RATE, with its gain
    late_ms: int
    drift_ppm: float = 0.0  # how much faster the speaker's clock runs than the microphone's


def at_level(sound: Samples, db: float, *, measured_on: Samples | None = None) -> Samples:
    level = level_db(sound if measured_on is None else measured_on)
    return sound * np.float32(10 ** ((db - level) / 20))


def through(sound: Samples, response: Samples) -> Samples:
    length = len(sound) + len(response) - 1
    size = 1 << length.bit_length()
    spectrum = np.fft.rfft(sound, size) * np.fft.rfft(response, size)
    return np.fft.irfft(spectrum, size)[:length].astype(np.float32)


def with_gain(response: Samples, db: float, voice: Samples) -> Samples:
    """Scaled so that the echo of `voice` is `db` louder than the voice."""
    echo = through(voice, response)[: len(voice)]
    return at_level(response, level_db(voice) + db, measured_on=echo)


def sampled(reply: Samples, places: np.ndarray) -> Samples:
    """A reply at VOICE_RATE, read between its samples, as a microphone's clock reads it."""
    indices = places.astype(int)[:, None] + _TAPS
    distance = places[:, None] - indices
    weights = _CUTOFF * np.sinc(_CUTOFF * distance) * np.sinc(distance / _TAPS[-1])
    held = np.where((indices >= 0) & (indices < len(reply)), reply.take(indices, mode="clip"), 0)
    sound: Samples = (held * weights).sum(axis=1).astype(np.float32)
    return sound


class RoomAudio:
    """Mixes the echo and the room's other sounds into microphone blocks."""

    def __init__(self, echo: Echo | None, seed: int = 0) -> None:
        self.echo = echo
        self._random = np.random.default_rng(seed)
        self._coming = np.zeros(0, np.float32)

    def add(self, sound: Samples, after: int = 0) -> None:
        self._coming = np.pad(self._coming, (0, max(after + len(sound) - len(self._coming), 0)))
        self._coming[after : after + len(sound)] += sound

    def clear(self) -> None:
        self._coming = self._coming[:0]

    def hear(self, played: Samples | None) -> Samples:
        """The microphone's next block, while the speaker plays `played`."""
        if self.echo and played is not None:
            self.add(through(played, self.echo.response), self.echo.late_ms * MIC_RATE // 1000)
        block = self._random.normal(0, 10 ** (HISS_DB / 20), BLOCK).astype(np.float32)
        block[: len(self._coming)] += self._coming[:BLOCK]
        self._coming = self._coming[BLOCK:]
        return block
