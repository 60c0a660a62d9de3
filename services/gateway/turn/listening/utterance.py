"""The audio of one question."""

from collections import deque

from common.audio import MIC_RATE, SAMPLE_BYTES, VAD_WINDOW, from_pcm, level_db
from common.audio.speech_spans import START_SCORE, SpeechSpans
from common.protocol import MAX_UTTERANCE_S
from services.gateway.turn.listening.vad_timeout import VadTimeout

_QUIETEST_FLOOR_DB, _LOUDEST_FLOOR_DB = -60.0, -25.0
_FIRST_FLOOR_DB = -50.0
_FLOOR_RISE_DB = 0.1  # per window, or 3 dB a second: it follows a fan, but not a word
_SPEECH_ABOVE_FLOOR_DB = 10.0

_MAX_BYTES = MAX_UTTERANCE_S * MIC_RATE * SAMPLE_BYTES


class Utterance:
    """Holds a question's audio, and finds its speech from the VAD's scores."""

    def __init__(self) -> None:
        self.speech = SpeechSpans()
        self.spoke_at: float | None = None  # when the last of the speech arrived
        self._pcm = bytearray()
        self._scores: list[float] = []
        self._unscored: deque[tuple[float, bool]] = deque()  # arrival, and whether it is loud
        self._floor_db = _FIRST_FLOOR_DB
        self._vad = VadTimeout()

    @property
    def samples(self) -> int:
        return len(self._pcm) // SAMPLE_BYTES

    @property
    def unscored_samples(self) -> int:
        return len(self._unscored) * VAD_WINDOW

    @property
    def is_full(self) -> bool:
        return len(self._pcm) >= _MAX_BYTES

    def pcm(self, start: int, end: int) -> bytes:
        return bytes(self._pcm[start * SAMPLE_BYTES : end * SAMPLE_BYTES])

    def append(self, pcm: bytes, now: float) -> tuple[int, int]:
        """Returns the span of the windows that this audio completed."""
        start = self.samples // VAD_WINDOW * VAD_WINDOW
        self._pcm += pcm[: _MAX_BYTES - len(self._pcm)]
        end = self.samples // VAD_WINDOW * VAD_WINDOW
        for window in range(start, end, VAD_WINDOW):
            self._unscored.append((now, self._is_loud(window)))
        return start, end

    def add_scores(self, offset: int, scores: list[float], now: float) -> None:
        self._vad.note_reply()
        while self._unscored and len(self._scores) < offset // VAD_WINDOW:
            self._score_by_loudness()  # these were lost, as when the VAD restarts
        already_scored = len(self._scores) - offset // VAD_WINDOW
        for score in scores[already_scored:][: len(self._unscored)]:
            self._vad.note_score(now)
            self._add_score(score)

    def score_overdue(self, now: float) -> None:
        """Scores by loudness the windows that the VAD has not answered for in time."""
        while self._unscored and self._vad.has_expired(self._unscored[0][0], now):
            self._score_by_loudness()

    def quietest(self, start: int, end: int) -> int:
        """The point in a scored span that is least likely to be inside a word."""
        windows = range(end // VAD_WINDOW - 1, start // VAD_WINDOW, -1)
        return min(windows, key=self._scores.__getitem__) * VAD_WINDOW

    def _score_by_loudness(self) -> None:
        self._add_score(START_SCORE if self._unscored[0][1] else 0.0)

    def _add_score(self, score: float) -> None:
        arrival, _ = self._unscored.popleft()
        self._scores.append(score)
        self.speech.add(score)
        if self.speech.end == self.speech.windows * VAD_WINDOW:
            self.spoke_at = arrival

    def _is_loud(self, window: int) -> bool:
        level = level_db(from_pcm(self.pcm(window, window + VAD_WINDOW)))
        floor = min(level, self._floor_db + _FLOOR_RISE_DB, _LOUDEST_FLOOR_DB)
        self._floor_db = max(floor, _QUIETEST_FLOOR_DB)
        return level >= self._floor_db + _SPEECH_ABOVE_FLOOR_DB
