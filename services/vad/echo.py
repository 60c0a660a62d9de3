"""Takes the device's own voice out of its microphone, and notices anyone speaking over it.

WebRTC's canceller removes echo well, but takes much of a person's first words with it. So while
something sounds that the echo does not account for, only the estimated echo is subtracted.
"""

from collections import deque

import numpy as np
from pywebrtc_audio import EchoCanceller

from common.audio import MIC_RATE, VAD_WINDOW, Samples
from services.vad.echo_estimator import EchoEstimator

_HOP = VAD_WINDOW // 2
_TAPER = np.sqrt(np.hanning(VAD_WINDOW + 1)[:-1])
_BLOCK = MIC_RATE // 100  # the canceller takes no other size
_QUEUED = 128  # samples, so that whole blocks always make up a whole window
_CANCELLER_LAG = 128

_VOICE_BAND = slice(3, 240)  # 100 Hz to 7.5 kHz
_STANDS_OUT = 30.0  # times the estimate, which echo alone hardly ever reaches
_SHARE = 0.012  # of the band: one of a voice's harmonics
_RUN, _OF_LAST = 5, 7  # frames; a click is shorter
_HOLD = 40  # frames, which carries over the soft parts of a word
_LEAST_GAIN = 0.1


class _Delay:
    def __init__(self, samples: int) -> None:
        self._held = np.zeros(samples, np.float32)

    def __call__(self, samples: Samples) -> Samples:
        joined = np.concatenate([self._held, samples])
        self._held = joined[len(samples) :]
        return joined[: len(samples)]


class _WindowedCanceller:
    def __init__(self) -> None:
        self._canceller = EchoCanceller(MIC_RATE)
        self._waiting = np.zeros((2, 0), np.float32)
        self._done = np.zeros(_QUEUED, np.float32)

    def __call__(self, heard: Samples, played: Samples) -> Samples:
        both = np.concatenate([self._waiting, np.stack([heard, played])], axis=1)
        whole = both.shape[1] // _BLOCK * _BLOCK
        blocks = [
            self._canceller.process(*both[:, at : at + _BLOCK]) for at in range(0, whole, _BLOCK)
        ]
        done = np.concatenate([self._done, *blocks])
        self._waiting, self._done = both[:, whole:], done[len(heard) :]
        return done[: len(heard)]


class EchoFilter:
    """One device's echo filter. It is kept across replies, as it takes a second to adapt."""

    def __init__(self) -> None:
        self._canceller = _WindowedCanceller()
        self._estimator = EchoEstimator(_HOP + 1)
        self._heard, self._played = (_Delay(_QUEUED + _CANCELLER_LAG) for _ in range(2))
        self._last_hop = np.zeros((3, _HOP), np.float32)
        self._overlap = np.zeros(_HOP)
        self._stood_out: deque[bool] = deque(maxlen=_OF_LAST)
        self._held = 0

    def begin(self, room_tone: Samples) -> None:
        """Starts a reply. `room_tone` holds the last few windows before it."""
        spectra = np.fft.rfft(room_tone.reshape(-1, VAD_WINDOW) * _TAPER)
        self._estimator.begin(np.mean(np.abs(spectra) ** 2, axis=0))

    def clean(self, heard: Samples, played: Samples) -> tuple[Samples, bool]:
        """Returns the previous window without echo, and whether something sounds over it."""
        signals = [self._heard(heard), self._played(played), self._canceller(heard, played)]
        joined = np.concatenate([self._last_hop, np.stack(signals)], axis=1)
        self._last_hop = joined[:, -_HOP:]
        hops = [self._clean_frame(joined[:, at : at + VAD_WINDOW]) for at in (0, _HOP)]
        return np.concatenate(hops).astype(np.float32), sum(self._stood_out) >= _RUN

    def _clean_frame(self, signals: Samples) -> Samples:
        heard, played, cancelled = np.fft.rfft(signals * _TAPER)
        power = np.abs(heard) ** 2 + 1e-12
        expected = self._estimator.estimate(power, np.abs(played) ** 2)
        stands_out = bool(np.mean((power > _STANDS_OUT * expected)[_VOICE_BAND]) > _SHARE)
        self._stood_out.append(stands_out)
        self._held = _HOLD if sum(self._stood_out) >= _RUN else max(self._held - 1, 0)
        if stands_out or self._held:
            cancelled = heard * np.maximum(1 - expected / power, _LEAST_GAIN)
        frame = np.fft.irfft(cancelled) * _TAPER
        hop: Samples = (self._overlap + frame[:_HOP]).astype(np.float32)
        self._overlap = frame[_HOP:]
        return hop
