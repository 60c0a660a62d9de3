"""From a recording to its words, in the shortest window that gives them."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from common.audio import MIC_RATE, Samples
from common.bus.jobs import Job
from common.messages import Request
from common.silero import Silero
from services.stt.judge import Decoding, deserves_second_try, may_be_luck, was_said
from services.stt.plain import PlainRunner
from services.stt.runner import FULL_WINDOW_S, Frontend, Runner

_SHORT_WINDOW_S = 5
_CAPTION_WINDOW_S = 4
_SILENCE_AFTER_S = 1

_MARGIN = int(0.3 * MIC_RATE)  # Silero is late for soft first sounds, and early for last ones
_SHIFT = MIC_RATE // 2  # for a second opinion
_TOKENS_PER_S = 8  # counting quickly takes about six
_SPARE_TOKENS = 10
_MAX_TOKENS = 224  # half of the decoder's context
_QUIET_PEAK = 0.1


class Whisper:
    def __init__(
        self, frontend: Frontend, runner: Runner, load_plain: Callable[[], PlainRunner]
    ) -> None:
        self._silero = Silero()
        self._frontend = frontend
        self._runner = runner
        self._load_plain = load_plain

    @property
    def device(self) -> str:
        return self._runner.device

    def warm_up(self) -> None:
        self._decode(np.zeros(MIC_RATE, np.float32), _CAPTION_WINDOW_S, Job(Request()))

    def transcribe(self, samples: Samples, job: Job, *, final: bool) -> str:
        """What was said, or nothing if it was only noise."""
        speech = self._silero.find_speech(samples)
        if not speech.spans:
            return ""
        clip = _audible(samples[max(0, speech.spans[0][0] - _MARGIN) : speech.end + _MARGIN])
        seconds = math.ceil(len(clip) / MIC_RATE)
        if seconds > FULL_WINDOW_S:
            return self.transcribe_exactly(clip, job)
        shortest = _SHORT_WINDOW_S if final else _CAPTION_WINDOW_S
        window = min(max(shortest, seconds + _SILENCE_AFTER_S), FULL_WINDOW_S)
        decoding = self._decode(clip, window, job)
        if window < FULL_WINDOW_S and deserves_second_try(decoding, speech.peak):
            if not final:
                return ""  # the next caption comes sooner than a second try would
            decoding = self._decode(clip, FULL_WINDOW_S, job)
        said = was_said(decoding, speech.peak)
        if said and final and window < FULL_WINDOW_S and may_be_luck(decoding, speech.peak):
            moved = self._decode(np.pad(clip, (_SHIFT, 0)), window, job)
            said = was_said(moved, speech.peak)
        return decoding.text if said else ""

    def transcribe_exactly(self, samples: Samples, job: Job) -> str:
        """faster-whisper's ordinary path."""
        return self._plain.transcribe_exactly(samples, job)

    def rest(self) -> None:
        """Gives up the memory of the ordinary path, until it is next needed."""
        vars(self).pop("_plain", None)

    @cached_property
    def _plain(self) -> PlainRunner:
        return self._load_plain()

    def _decode(self, clip: Samples, window_s: int, job: Job) -> Decoding:
        seconds = len(clip) / MIC_RATE
        limit = min(int(seconds * _TOKENS_PER_S) + _SPARE_TOKENS, _MAX_TOKENS)
        features = self._frontend.features(clip, window_s)
        job.checkpoint()
        written = self._runner.write(features, limit, job, is_short=window_s < FULL_WINDOW_S)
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
