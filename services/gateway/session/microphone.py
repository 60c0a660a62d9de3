"""One socket's microphone audio."""

from common.audio import MIC_RATE, SAMPLE_BYTES, MicResampler
from common.protocol import Played
from services.gateway.turn.events import MicAudio, PlayedAt

_MOST_AHEAD_S = 1  # a `mic_offset` that is further out was counted from somewhere else
# While nothing is going on, audio is processed this much at a time, which halves its cost.
_BUFFER_S = 0.16


class MicrophoneInput:
    """Resamples a client's audio to `MIC_RATE`, and finds where `played` reports lie in it."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._resampler = MicResampler(rate)
        self._received = 0
        self._buffered = bytearray()
        self._held_back = 0.0  # by the resampler, at MIC_RATE

    def skip(self, pcm: bytes) -> None:
        self._received += len(pcm) // SAMPLE_BYTES

    @property
    def has_buffered(self) -> bool:
        return bool(self._buffered)

    def buffer(self, pcm: bytes) -> bool:
        """Keeps the audio for the next `feed`. Returns False if the buffer is full."""
        has_room = len(self._buffered) + len(pcm) < _BUFFER_S * self.rate * SAMPLE_BYTES
        if has_room:
            self._buffered += pcm
        return has_room

    def feed(self, pcm: bytes = b"") -> MicAudio:
        pcm, self._buffered = bytes(self._buffered) + pcm, bytearray()
        self.skip(pcm)
        audio = self._resampler.feed(pcm)
        self._held_back += (len(pcm) * MIC_RATE / self.rate - len(audio)) / SAMPLE_BYTES
        return MicAudio(audio)

    def flush(self) -> MicAudio:
        self._held_back = 0.0
        return MicAudio(self._resampler.flush())

    def locate(self, report: Played) -> PlayedAt:
        offset = report.mic_offset
        is_exact = offset is not None and abs(offset - self._received) <= _MOST_AHEAD_S * self.rate
        ahead = ((offset or 0) - self._received) * MIC_RATE / self.rate if is_exact else 0
        return PlayedAt(report.turn, report.samples, round(ahead + self._held_back), is_exact)
