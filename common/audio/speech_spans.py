"""Turns the VAD's score for each window into the spans in which someone speaks."""

from collections.abc import Iterable

from common.audio import VAD_WINDOW

# Silero's own thresholds: speech starts at the first, and lasts until a score is under the second.
START_SCORE = 0.5
STAY_SCORE = 0.35

# About 100 ms. A click or a clink is shorter, and the shortest word is longer.
_MIN_WINDOWS = 3


class SpeechSpans:
    """Collects scores in order. `spans` holds each span's start and end, in samples."""

    def __init__(self, scores: Iterable[float] = ()) -> None:
        self.spans: list[tuple[int, int]] = []
        self.windows = 0
        self.peak = 0.0
        self._run = 0
        for score in scores:
            self.add(score)

    def add(self, score: float) -> None:
        self.windows += 1
        self.peak = max(self.peak, score)
        self._run = self._run + 1 if score >= (STAY_SCORE if self._run else START_SCORE) else 0
        if self._run > _MIN_WINDOWS:
            self.spans.pop()
        if self._run >= _MIN_WINDOWS:
            self.spans.append(((self.windows - self._run) * VAD_WINDOW, self.windows * VAD_WINDOW))

    @property
    def end(self) -> int:
        """Where the last speech ends, or 0 if there was none."""
        return self.spans[-1][1] if self.spans else 0

    @property
    def silence(self) -> int:
        """Samples since the last speech; none while something that may be speech is starting."""
        return 0 if self._run else self.windows * VAD_WINDOW - self.end
