"""Transcribes a recording: in a short window for speed, or the full one if Whisper loops."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from common.audio import MIC_RATE, Samples
from common.audio.silero import Silero
from common.bus.jobs import Job
from common.messages import Request
from common.runtime.memory import release_free_memory
from services.stt import hallucinations
from services.stt.ctranslate2_runner import CTranslate2Runner
from services.stt.hallucinations import Decoding
from services.stt.runner import FRAME, FULL_WINDOW, Preprocessor, WhisperRunner

_MARGIN = int(0.3 * MIC_RATE)  # Silero is late for soft first sounds, and early for last ones
_SHIFT = MIC_RATE // 2  # for a second opinion
_TOKENS_PER_S = 8  # counting quickly takes about six
_SPARE_TOKENS = 10
_MAX_TOKENS = 224  # half of the decoder's context
_QUIET_PEAK = 0.1
_KEEP_CTRANSLATE2_S = 30


@dataclass
class Whisper:
    """Trims a recording to its speech, decodes it, and drops any hallucinated text."""

    preprocessor: Preprocessor
    runner: WhisperRunner
    load_ctranslate2: Callable[[], CTranslate2Runner]
    _silero: Silero = field(default_factory=Silero)
    _ctranslate2: CTranslate2Runner | None = None
    _ctranslate2_used_at: float = 0.0

    def warm_up(self) -> None:
        self._decode(np.zeros(MIC_RATE, np.float32), Job(Request()))

    def transcribe(self, samples: Samples, job: Job, *, final: bool) -> str:
        """Returns what was said, or "" if it was only noise."""
        speech = self._silero.find_speech(samples)
        if not speech.spans:
            return ""
        start = max(0, speech.spans[0][0] - _MARGIN)
        clip = _amplify_if_quiet(samples[start : speech.end + _MARGIN])
        if len(clip) + _SHIFT > FULL_WINDOW * FRAME:
            return self.transcribe_exactly(clip, job)
        decoding = self._decode(clip, job)
        if hallucinations.needs_full_window(decoding, speech.peak):
            if not final:
                return ""  # the next caption comes sooner than a second try would
            decoding = self._decode(clip, job, short=False)
        if final and hallucinations.is_in_doubt(decoding, speech.peak):
            shifted = self._decode(np.pad(clip, (_SHIFT, 0)), job)
            return hallucinations.choose_transcript(decoding, shifted, speech.peak)
        return decoding.text if hallucinations.is_real_speech(decoding, speech.peak) else ""

    def transcribe_exactly(self, samples: Samples, job: Job) -> str:
        """Transcribes by faster-whisper's ordinary path, with none of our shortcuts."""
        ctranslate2 = self._ctranslate2 or self.load_ctranslate2()
        try:
            return ctranslate2.transcribe_exactly(samples, job)
        finally:
            self._ctranslate2, self._ctranslate2_used_at = ctranslate2, time.monotonic()

    def unload_idle_model(self) -> None:
        """Frees the model that `transcribe_exactly` loaded, unless it was just used."""
        if self._ctranslate2 and time.monotonic() - self._ctranslate2_used_at > _KEEP_CTRANSLATE2_S:
            self._ctranslate2 = None
            release_free_memory()

    def _decode(self, clip: Samples, job: Job, *, short: bool = True) -> Decoding:
        seconds = len(clip) / MIC_RATE
        limit = min(int(seconds * _TOKENS_PER_S) + _SPARE_TOKENS, _MAX_TOKENS)
        job.checkpoint()
        generation = self.runner.generate(clip, limit, job, short=short)
        return Decoding(
            text=self.preprocessor.tokenizer.decode(generation.tokens).strip(),
            seconds=seconds,
            log_probability=generation.log_probability,
            no_speech_probability=generation.no_speech_probability,
            finished=len(generation.tokens) < limit,
        )


def _amplify_if_quiet(clip: Samples) -> Samples:
    """Raises a very quiet clip, on which Whisper tends to loop."""
    peak = float(np.abs(clip).max())
    return clip * np.float32(_QUIET_PEAK / peak) if 0 < peak < _QUIET_PEAK else clip
