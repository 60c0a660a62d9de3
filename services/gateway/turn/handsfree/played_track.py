"""The reference signal for echo cancellation."""

import numpy as np

from common.audio import MIC_MS, MIC_RATE, SAMPLE_BYTES, VOICE_RATE, from_pcm, resample, to_pcm
from common.protocol import ReplyAudio

_RATIO = VOICE_RATE / MIC_RATE
# A report this far out moves the track, which makes the echo canceller partly adapt again.
_JITTER, _EXACT_JITTER = 40 * MIC_MS * _RATIO, 4 * MIC_MS * _RATIO
_REPORT_VALID_FOR = 250 * MIC_MS  # after a report; the next is due in 100 ms
_PAUSE_LATENCY = 40 * MIC_MS
_LAST_REPORTS = 200 * MIC_MS  # after a pause, reports tell only where playback stopped
_EDGE = 64  # samples that the resampler needs on either side


class PlayedTrack:
    """Works out, from `played` reports, what left the speaker at each moment of the microphone."""

    def __init__(self) -> None:
        self.sounded_to = -MIC_RATE * 60  # the last moment that playback is known to have moved
        self._turn: int | None = None
        self._first = 0  # the reply's offset of `_pcm`
        self._pcm = bytearray()
        self._reported = self._resumed_from = 0
        self._lead = 0.0  # the reply's offset, less the moment in the same units
        self._valid_to: int | None = None
        self._paused_at: int | None = None

    @property
    def is_starting(self) -> bool:
        """It has sound to play, and no report has told when it began to."""
        return self._valid_to is None and self._paused_at is None and self._reported < self._end

    def knows(self, turn: int | None) -> bool:
        """Whether it has the audio that is playing, which an earlier gateway may have sent."""
        return turn == self._turn and self._reported >= self._first

    def add(self, audio: ReplyAudio) -> None:
        if audio.turn != self._turn or not self._first <= audio.offset <= self._end:
            self._turn, self._first, self._reported = audio.turn, audio.offset, audio.offset
            self._valid_to = None
        del self._pcm[(audio.offset - self._first) * SAMPLE_BYTES :]
        self._reported = min(self._reported, audio.offset)
        self._pcm += audio.pcm

    def assume(self, audio: ReplyAudio, moment: int) -> None:
        """A client that reports nothing is taken to play each frame as soon as it can."""
        length = round(len(audio.pcm) / SAMPLE_BYTES / _RATIO)
        self.sounded_to = (max(self.sounded_to, moment) if audio.offset else moment) + length

    def report(self, turn: int, samples: int, moment: int, *, is_exact: bool = False) -> None:
        if turn != self._turn or samples < self._first:
            self.sounded_to, self._reported = moment, min(self._reported, self._first - 1)
            return
        if min(samples, self._end) <= self._reported:
            return
        lead, jitter = samples - moment * _RATIO, _EXACT_JITTER if is_exact else _JITTER
        if self._valid_to is None:
            self._lead, self._resumed_from = lead, self._reported
        elif abs(lead - self._lead) > jitter and samples < self._end and not self._stops(moment):
            self._lead = lead
        self._reported, self.sounded_to = min(samples, self._end), moment
        self._valid_to = moment + (_PAUSE_LATENCY if self._stops(moment) else _REPORT_VALID_FOR)

    def pause(self, moment: int) -> None:
        self._paused_at = moment
        if self._valid_to is not None:
            self._valid_to = moment + _PAUSE_LATENCY

    def resume(self) -> None:
        self._paused_at = None

    def stop(self) -> None:
        """The reply is over, or was cut short."""
        self._turn, self._valid_to, self._first, self._reported = None, None, 0, 0
        self._pcm.clear()

    def during(self, moment: int, samples: int) -> bytes:
        """The audio played from `moment`, at the microphone's rate. It is empty for silence."""
        if self._valid_to is None:
            return b""
        start = round(moment * _RATIO + self._lead)
        if moment >= self._valid_to or start >= self._end:
            self._valid_to = None
            return b""
        edge, length = round(_EDGE * _RATIO), round(samples * _RATIO)
        sound = np.zeros(length + 2 * edge, np.float32)
        first = max(start - edge, self._resumed_from, self._first)
        last = max(min(start + length + edge, self._end), first)
        held = self._pcm[(first - self._first) * SAMPLE_BYTES : (last - self._first) * SAMPLE_BYTES]
        sound[first - start + edge :][: last - first] = from_pcm(bytes(held))
        return to_pcm(resample(sound, VOICE_RATE, MIC_RATE)[_EDGE : _EDGE + samples])

    @property
    def _end(self) -> int:
        return self._first + len(self._pcm) // SAMPLE_BYTES

    def _stops(self, moment: int) -> bool:
        return self._paused_at is not None and moment < self._paused_at + _LAST_REPORTS
