"""Scores the microphones that stay open: removes echo, and detects speech and the wake word."""

import time
from collections import deque
from collections.abc import Callable

import numpy as np

from common import audio
from common.audio import MIC_RATE, VAD_WINDOW, Samples
from common.audio.silero import VadModel
from common.audio.speech_spans import STAY_SCORE
from common.config.wake_word import WakeWord
from common.messages.vad import RoomFrame, RoomScores
from services.vad.echo import EchoFilter
from services.vad.wake_word import WakeWordDetector

_SECOND = MIC_RATE // VAD_WINDOW  # in windows
_ECHO_LASTS = _SECOND
_REFRESH_AFTER = _SECOND  # with no speech; Silero grows deaf in a long stretch of noise
_ROOM_TONE = 8  # the latest windows, from which the echo filter starts
_MAX_MICS = 64
_UNUSED_S = 600.0


class OpenMicScorer:
    """Scores each `RoomFrame`, keeping a separate state for each microphone."""

    def __init__(self, scorer: VadModel, wake_word: Callable[[], WakeWord]) -> None:
        self._scorer = scorer
        self._wake_word = wake_word
        self._mics: dict[str, _OpenMic] = {}  # the longest unused first

    def score(self, frame: RoomFrame) -> RoomScores:
        mic = self._mics.pop(frame.stream, None) or _OpenMic(self._scorer)
        mic.used_at = time.monotonic()
        self._mics[frame.stream] = mic
        # No message says that a stream has ended.
        oldest, unused = next(iter(self._mics.items()))
        if len(self._mics) > _MAX_MICS or mic.used_at - unused.used_at > _UNUSED_S:
            del self._mics[oldest]
        return mic.score(frame, self._wake_word() if frame.wake else None)


class _OpenMic:
    def __init__(self, scorer: VadModel) -> None:
        self.used_at = 0.0
        self._scorer = scorer
        self._speech = scorer.stream()
        self._no_speech_for = 0
        self._detector: WakeWordDetector | None = None
        self._filter: EchoFilter | None = None
        self._is_filtering = False
        self._unplayed_for = 0
        self._latest: deque[Samples] = deque(maxlen=_ROOM_TONE)

    def score(self, frame: RoomFrame, word: WakeWord | None) -> RoomScores:
        size = len(whole := audio.whole_windows(frame.pcm))
        heard = audio.from_pcm(whole).reshape(-1, VAD_WINDOW)
        played = audio.from_pcm(frame.played[:size].ljust(size, b"\0")).reshape(-1, VAD_WINDOW)
        if not (word and word.model):
            self._detector = None
        elif self._detector is None or self._detector.word != word:
            self._detector = WakeWordDetector(word)
        filtered = [self._without_echo(*both) for both in zip(heard, played, strict=True)]
        over_echo = [is_over for _, is_over in filtered]
        has_echo = any(one is not None for one in over_echo)
        is_cleaned = has_echo and frame.cancel_echo
        samples = np.concatenate([one for one, _ in filtered]) if is_cleaned else heard.ravel()
        pcm = audio.to_pcm(samples) if is_cleaned else whole
        windows = audio.split_pcm(pcm, audio.WINDOW_BYTES)
        return RoomScores(
            stream=frame.stream,
            offset=frame.offset,
            speech=self._score_speech(samples),
            wake=tuple(map(self._detector.score, windows)) if self._detector else (),
            wake_cutoff=word.cutoff if word else 1.0,
            over_echo=tuple(map(bool, over_echo)) if has_echo else (),
            pcm=pcm if is_cleaned else b"",
        )

    def _without_echo(self, heard: Samples, played: Samples) -> tuple[Samples, bool | None]:
        self._unplayed_for = 0 if played.any() else self._unplayed_for + 1
        if not self._unplayed_for and not self._is_filtering:
            self._filter, self._is_filtering = self._filter or EchoFilter(), True
            self._filter.begin(np.concatenate(self._latest or [heard]))
        # Stopping the filter loses one window, so wait until no one is speaking.
        elif self._unplayed_for > _ECHO_LASTS and self._no_speech_for > _ROOM_TONE:
            self._is_filtering = False
        self._latest.append(heard.copy())  # a view would keep all of the frame
        if self._filter and self._is_filtering:
            return self._filter.clean(heard, played)
        return heard, None

    def _score_speech(self, samples: Samples) -> tuple[float, ...]:
        scores, refreshes = self._speech.score(samples), self._no_speech_for // _REFRESH_AFTER
        for score in scores:
            self._no_speech_for = 0 if score >= STAY_SCORE else self._no_speech_for + 1
        if self._no_speech_for // _REFRESH_AFTER > refreshes:
            self._speech = self._scorer.stream()
        return tuple(scores)
