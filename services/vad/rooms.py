"""The microphones that stay open: their echo, their speech and the wake word."""

import time
from collections import deque
from collections.abc import Callable

import numpy as np

from common.audio import MIC_RATE, SAMPLE_BYTES, VAD_WINDOW, Samples, from_pcm, to_pcm
from common.mic_messages import RoomFrame, RoomScores
from common.silero import Scorer
from common.speech_spans import STAY_SCORE
from common.wake_word import WakeWord
from services.vad.echo import EchoFilter
from services.vad.wake import Spotter

_SECOND = MIC_RATE // VAD_WINDOW  # in windows
_ECHO_LASTS = _SECOND
_REFRESH_AFTER = _SECOND  # with no speech; Silero grows deaf in a long stretch of noise
_ROOM_TONE = 8
_MAX_ROOMS = 64
_UNUSED_S = 600.0


class Rooms:
    def __init__(self, scorer: Scorer, wake_word: Callable[[], WakeWord]) -> None:
        self._scorer = scorer
        self._wake_word = wake_word
        self._rooms: dict[str, _Room] = {}  # the longest unused first

    def score(self, frame: RoomFrame) -> RoomScores:
        room = self._rooms.pop(frame.stream, None) or _Room(self._scorer)
        room.used_at = time.monotonic()
        self._rooms[frame.stream] = room
        # No message says that a stream has ended.
        oldest, unused = next(iter(self._rooms.items()))
        if len(self._rooms) > _MAX_ROOMS or room.used_at - unused.used_at > _UNUSED_S:
            del self._rooms[oldest]
        return room.score(frame, self._wake_word() if frame.wake else None)


class _Room:
    def __init__(self, scorer: Scorer) -> None:
        self.used_at = 0.0
        self._scorer = scorer
        self._speech = scorer.stream()
        self._no_speech_for = 0
        self._spotter: Spotter | None = None
        self._filter: EchoFilter | None = None
        self._is_filtering = False
        self._unplayed_for = 0
        self._latest: deque[Samples] = deque(maxlen=_ROOM_TONE)

    def score(self, frame: RoomFrame, word: WakeWord | None) -> RoomScores:
        size = len(frame.pcm) - len(frame.pcm) % (VAD_WINDOW * SAMPLE_BYTES)
        heard = from_pcm(frame.pcm[:size]).reshape(-1, VAD_WINDOW)
        played = from_pcm(frame.played[:size].ljust(size, b"\0")).reshape(-1, VAD_WINDOW)
        if not (word and word.model):
            self._spotter = None
        elif self._spotter is None or self._spotter.word != word:
            self._spotter = Spotter(word)
        speech, pcm, over_echo = [], [], []
        for window, reference in zip(heard, played, strict=True):
            cleaned, is_over = self._without_echo(window, reference)
            samples = cleaned if frame.cancel_echo else window
            speech.append(self._score_speech(samples))
            pcm.append(to_pcm(samples))
            over_echo.append(is_over)
        has_echo = any(one is not None for one in over_echo)
        return RoomScores(
            stream=frame.stream,
            offset=frame.offset,
            speech=tuple(speech),
            wake=tuple(map(self._spotter.score, pcm)) if self._spotter else (),
            wake_cutoff=word.cutoff if word else 1.0,
            over_echo=tuple(map(bool, over_echo)) if has_echo else (),
            pcm=b"".join(pcm) if has_echo and frame.cancel_echo else b"",
        )

    def _without_echo(self, heard: Samples, played: Samples) -> tuple[Samples, bool | None]:
        self._unplayed_for = 0 if played.any() else self._unplayed_for + 1
        if not self._unplayed_for and not self._is_filtering:
            self._filter, self._is_filtering = self._filter or EchoFilter(), True
            self._filter.begin(np.concatenate(self._latest or [heard]))
        # The filter runs a window behind, and that window is lost as it stops: so not in a word.
        elif self._unplayed_for > _ECHO_LASTS and self._no_speech_for > _ROOM_TONE:
            self._is_filtering = False
        self._latest.append(heard.copy())  # a view would keep all of the frame
        if self._filter and self._is_filtering:
            return self._filter.clean(heard, played)
        return heard, None

    def _score_speech(self, window: Samples) -> float:
        (score,) = self._speech.score(window)
        self._no_speech_for = 0 if score >= STAY_SCORE else self._no_speech_for + 1
        if self._no_speech_for and not self._no_speech_for % _REFRESH_AFTER:
            self._speech = self._scorer.stream()
        return score
