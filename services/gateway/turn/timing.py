"""The conversation's clock, and the timings that a turn reports."""

from dataclasses import dataclass, field
from typing import Literal

Stage = Literal[
    "paused_ms",  # transcription began
    "heard_ms",
    "closed_ms",
    "first_text_ms",
    "first_voice_ms",
    "first_audio_ms",
    "end_ms",
]


@dataclass
class Clock:
    """The time of the event that is being handled, in seconds."""

    now: float = 0.0


@dataclass
class Stopwatch:
    """Records when a turn reached each stage, counted from the end of its question."""

    started_at: float | None = None
    timings: dict[str, int] = field(default_factory=dict)

    def reset(self) -> None:
        self.started_at, self.timings = None, {}

    def mark(self, stage: Stage, now: float) -> None:
        if self.started_at is not None:
            self.timings.setdefault(stage, round((now - self.started_at) * 1000))
