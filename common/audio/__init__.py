"""Constants and conversions for mono audio, as float samples or little-endian PCM16 bytes."""

import numpy as np
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]

MIC_RATE = 16_000  # what Silero and Whisper take
VOICE_RATE = 24_000  # what every voice gives, and the page plays
SAMPLE_BYTES = 2
VAD_WINDOW = 512  # the only size that Silero scores at 16 kHz
WINDOW_BYTES = VAD_WINDOW * SAMPLE_BYTES
MIC_MS = MIC_RATE // 1000  # the samples in a millisecond

_FULL_SCALE = 32768


def from_pcm(pcm: bytes) -> Samples:
    return np.frombuffer(pcm, dtype="<i2").astype(np.float32) / np.float32(_FULL_SCALE)


def to_pcm(samples: Samples) -> bytes:
    scaled = np.clip(np.rint(samples * _FULL_SCALE), -_FULL_SCALE, _FULL_SCALE - 1)
    return bytes(scaled.astype("<i2").tobytes())


def split_pcm(pcm: bytes, size: int) -> list[bytes]:
    """Splits `pcm` into parts of `size` bytes. The last may be shorter."""
    return [pcm[at : at + size] for at in range(0, len(pcm), size)]


def whole_windows(pcm: bytes) -> bytes:
    return pcm[: len(pcm) - len(pcm) % WINDOW_BYTES]


def resample(samples: Samples, rate: int, new_rate: int) -> Samples:
    resampled: Samples = soxr.resample(samples, rate, new_rate)
    return resampled


def level_db(samples: Samples) -> float:
    """The root-mean-square level, relative to full scale."""
    return float(10 * np.log10(np.mean(np.square(samples)) + 1e-12))


class MicResampler:
    """Resamples one utterance to `MIC_RATE`, frame by frame, with no click between frames."""

    def __init__(self, rate: int) -> None:
        self._stream = soxr.ResampleStream(rate, MIC_RATE, num_channels=1)

    def feed(self, pcm: bytes) -> bytes:
        return to_pcm(self._stream.resample_chunk(from_pcm(pcm)))

    def flush(self) -> bytes:
        """The last few milliseconds, which the filter holds back."""
        tail = to_pcm(self._stream.resample_chunk(np.zeros(0, np.float32), last=True))
        self._stream.clear()
        return tail
