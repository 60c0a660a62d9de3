"""When each stage of a turn was reached, counted from the end of its question."""

from typing import Literal

from services.gateway.turn.jobs import Orders

Stage = Literal[
    "paused_ms",  # transcription began
    "heard_ms",
    "closed_ms",
    "first_text_ms",
    "first_voice_ms",
    "first_audio_ms",
    "end_ms",
]


class Stopwatch:
    def __init__(self, orders: Orders) -> None:
        self.timings: dict[str, int] = {}
        self._orders = orders
        self._began: float | None = None

    @property
    def elapsed_s(self) -> float | None:
        return None if self._began is None else self._orders.now - self._began

    def start(self, ago_s: float = 0.0) -> None:
        self._began = self._orders.now - ago_s

    def stop(self) -> None:
        """The question was not over after all."""
        self.timings, self._began = {}, None

    def mark(self, stage: Stage) -> None:
        if (elapsed_s := self.elapsed_s) is not None:
            self.timings.setdefault(stage, round(elapsed_s * 1000))
