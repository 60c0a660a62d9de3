"""From a recording to its words, in a short window unless that makes Whisper loop."""

import time
from collections.abc import Callable

import numpy as np

from common.audio import MIC_RATE, Samples
from common.audio.silero import Silero
from common.bus.jobs import Job
from common.messages import Request
from common.runtime.memory import release_free_memory
from services.stt.judge import Decoding, deserves_second_try, is_in_doubt, settle, was_said
from services.stt.plain import PlainRunner
from services.stt.runner import FRAME, FULL_WINDOW, Frontend, Runner

_MARGIN = int(0.3 * MIC_RATE)  # Silero is late for soft first sounds, and early for last ones
_SHIFT = MIC_RATE // 2  # for a second opinion
_TOKENS_PER_S = 8  # counting quickly takes about six
_SPARE_TOKENS = 10
_MAX_TOKENS = 224  # half of the decoder's context
_QUIET_PEAK = 0.1
_KEEP_PLAIN_S = 30


class Whisper:
    def __init__(
        self, frontend: Frontend, runner: Runner, load_plain: Callable[[], PlainRunner]
    ) -> None:
        self._silero = Silero()
        self._frontend = frontend
        self._runner = runner
        self._load_plain = load_plain
        self._plain: PlainRunner | None = None
        self._plain_used_at = 0.0

    def warm_up(self) -> None:
        self._decode(np.zeros(MIC_RATE, np.float32), Job(Request()))

    def transcribe(self, samples: Samples, job: Job, *, final: bool) -> str:
        """What was said, or nothing if it was only noise."""
        speech = self._silero.find_speech(samples)
        if not speech.spans:
            return ""
        clip = _audible(samples[max(0, speech.spans[0][0] - _MARGIN) : speech.end + _MARGIN])
        if len(clip) + _SHIFT > FULL_WINDOW * FRAME:
            return self.transcribe_exactly(clip, job)
        decoding = self._decode(clip, job)
        if deserves_second_try(decoding, speech.peak):
            if not final:
                return ""  # the next caption comes sooner than a second try would
            decoding = self._decode(clip, job, short=False)
        if final and is_in_doubt(decoding, speech.peak):
            return settle(decoding, self._decode(np.pad(clip, (_SHIFT, 0)), job), speech.peak)
        return decoding.text if was_said(decoding, speech.peak) else ""

    def transcribe_exactly(self, samples: Samples, job: Job) -> str:
        """faster-whisper's ordinary path."""
        plain = self._plain or self._load_plain()
        try:
            return plain.transcribe_exactly(samples, job)
        finally:
            self._plain, self._plain_used_at = plain, time.monotonic()

    def rest(self) -> None:
        """Gives up the ordinary path's memory, unless it has just been used."""
        if self._plain and time.monotonic() - self._plain_used_at > _KEEP_PLAIN_S:
            self._plain = None
            release_free_memory()

    def _decode(self, clip: Samples, job: Job, *, short: bool = True) -> Decoding:
        seconds = len(clip) / MIC_RATE
        limit = min(int(seconds * _TOKENS_PER_S) + _SPARE_TOKENS, _MAX_TOKENS)
        job.checkpoint()
        written = self._runner.write(clip, limit, job, short=short)
        return Decoding(
            text=self._frontend.tokenizer.decode(written.tokens).strip(),
            seconds=seconds,
            log_probability=written.log_probability,
            no_speech_probability=written.no_speech_probability,
            finished=len(written.tokens) < limit,
        )


def _audible(clip: Samples) -> Samples:
    """Raises a very quiet clip, on which Whisper tends to loop."""
    peak = float(np.abs(clip).max())
    return clip * np.float32(_QUIET_PEAK / peak) if 0 < peak < _QUIET_PEAK else clip
