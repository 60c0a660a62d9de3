"""Compares speech-to-text models by word error rate, and recommends one."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import median
from typing import Any

import jiwer
import numpy as np
from numpy.typing import ArrayLike

from inglenook.eval import intervals
from inglenook.eval.hearing.dataset import LabelledClip
from inglenook.eval.hearing.transcribe import TimedTranscript
from inglenook.eval.intervals import Estimate
from inglenook.eval.words import spoken_words

_TOLERANCE = 0.02  # error rates this close count as equal
_SPEAKER_TOLERANCE = 0.05
_MIN_SPEAKER_WORDS = 50  # a speaker with fewer does not affect the advice
_QUICKER_RATIO = 0.8
_MIN_CLIPS = 10


def word_errors(said: str, heard: str) -> tuple[int, int]:
    """Returns the number of errors, and the number of words said."""
    counts = jiwer.process_words(words := spoken_words(said), spoken_words(heard))
    return counts.substitutions + counts.deletions + counts.insertions, len(words.split())


class SttComparison:
    """Each model's error rates and speed on the same clips, overall and by speaker."""

    def __init__(
        self,
        clips: Sequence[LabelledClip],
        heard: Mapping[str, Sequence[TimedTranscript]],
        current: str,
    ) -> None:
        """`current` is the model in use, which need not be one of those compared."""
        self.clips, self.heard, self.current = clips, heard, current
        self.speakers = sorted({clip.speaker for clip in clips}, key=str.casefold)
        self._clip_speakers = np.array([clip.speaker for clip in clips])
        self.errors = {
            model: np.array([word_errors(c.text, h.text) for c, h in zip(clips, each, strict=True)])
            for model, each in heard.items()
        }

    @cached_property
    def overall(self) -> dict[str, Estimate]:
        return {model: _word_error_rate(rows) for model, rows in self.errors.items()}

    @cached_property
    def by_speaker(self) -> dict[str, dict[str, Estimate]]:
        return {
            speaker: {
                model: _word_error_rate(rows[self._clip_speakers == speaker])
                for model, rows in self.errors.items()
            }
            for speaker in self.speakers
        }

    def median_ms(self, model: str) -> float:
        return median(one.ms for one in self.heard[model])

    def counts(self, speaker: str | None = None) -> tuple[int, int]:
        """Returns the number of clips, and of words."""
        rows = next(iter(self.errors.values()))
        rows = rows if speaker is None else rows[self._clip_speakers == speaker]
        return len(rows), int(rows[:, 1].sum())

    @cached_property
    def advice(self) -> tuple[str, str]:
        """The model to use, and why."""
        best = min(self.heard, key=lambda model: (self.overall[model].value, self.median_ms(model)))
        if len(self.heard) == 1:
            return best, f"Only {best} was tried. Name another with --model, to compare them."
        choice = min((one for one in self.heard if self._is_as_good(one, best)), key=self.median_ms)
        quicker = f"it hears about as well as {best}, and is quicker"
        why = "it makes the fewest mistakes" if choice == best else quicker
        if choice == self.current:
            return choice, f"Keep {choice}: {why}."
        if self.current in self.heard and not self._is_clear_gain(choice):
            return self.current, (
                f"Keep {self.current}: these recordings do not show that {choice} is better. "
                "More of them may."
            )
        return choice, f"Use {choice}: {why}. Under [stt], set model = {json.dumps(choice)}."

    def rows(self) -> list[dict[str, str]]:
        def row(name: str, speaker: str | None, rates: Mapping[str, Estimate]) -> dict[str, str]:
            clips, words = self.counts(speaker)
            cells = {
                model: f"{rate.value:.1%}"
                + (f" ({rate.low:.0%} to {rate.high:.0%})" if clips >= _MIN_CLIPS else "")
                for model, rate in rates.items()
            }
            return {"speaker": name, "clips": str(clips), "words": str(words)} | cells

        times = {model: f"{self.median_ms(model):,.0f} ms" for model in self.heard}
        return [
            *(row(speaker, speaker, rates) for speaker, rates in self.by_speaker.items()),
            row("everyone", None, self.overall),
            {"speaker": "median time", "clips": "", "words": ""} | times,
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "recommended": self.advice[0],
            "advice": self.advice[1],
            "current": self.current,
            "models": {
                model: {
                    "word_errors": self.overall[model]._asdict(),
                    "median_ms": self.median_ms(model),
                    "speakers": {
                        who: each[model]._asdict() for who, each in self.by_speaker.items()
                    },
                }
                for model in self.heard
            },
            "clips": [
                {
                    **{"file": clip.name, "speaker": clip.speaker, "text": clip.text},
                    "heard": {
                        model: vars(each[at]) | {"errors": int(self.errors[model][at, 0])}
                        for model, each in self.heard.items()
                    },
                }
                for at, clip in enumerate(self.clips)
            ],
        }

    def _is_as_good(self, model: str, best: str) -> bool:
        """Checks each speaker too, because an average can hide that a model fails a child."""
        return self.overall[model].value - self.overall[best].value <= _TOLERANCE and all(
            rates[model].value - rates[best].value <= _SPEAKER_TOLERANCE
            for speaker, rates in self.by_speaker.items()
            if self.counts(speaker)[1] >= _MIN_SPEAKER_WORDS
        )

    def _is_clear_gain(self, model: str) -> bool:
        if len(self.clips) < _MIN_CLIPS:
            return False
        ours, theirs = self.errors[self.current], self.errors[model]
        paired = np.column_stack([theirs[:, 0] - ours[:, 0], ours[:, 1]])
        more = _word_error_rate(paired)
        is_quicker = self.median_ms(model) <= _QUICKER_RATIO * self.median_ms(self.current)
        return more.high < 0 or (is_quicker and more.high <= _SPEAKER_TOLERANCE)


def _word_error_rate(rows: ArrayLike) -> Estimate:
    """Each row has one clip's errors, and its words."""
    return intervals.bootstrap(rows, lambda drawn: float(drawn[:, 0].sum() / drawn[:, 1].sum()))
