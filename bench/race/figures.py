"""Summarises a run's turns as figures, and draws its waterfall chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from bench.race.tablet import AnswerTiming

_GAP_S = 0.05
_STAGES = {
    "paused_ms": ("noticing the pause", "#b8b2a7"),
    "heard_ms": ("speech to text", "#3d7ea6"),
    "first_text_ms": ("the first words", "#e0a030"),
    "first_voice_ms": ("the voice", "#c4523b"),
}
_REST = ("to the first audible sample", "#5b8c5a")


@dataclass(frozen=True)
class TimedTurn:
    """The measurements of one question to one system."""

    contender: str
    devices: int
    question: str
    for_skill: bool
    is_first: bool
    heard: AnswerTiming


def summary(turns: Sequence[TimedTurn]) -> dict[str, object]:
    """A turn with no answer counts as an endless wait."""
    waits = [np.inf if one.heard.wait_s is None else one.heard.wait_s for one in turns]
    return {
        "turns": len(turns),
        "unanswered": waits.count(np.inf),
        "median_s": round(float(np.median(waits)), 2),
        "p95_s": round(float(np.percentile(waits, 95, method="higher")), 2),
        "with_a_gap": sum(one.heard.longest_gap_s > _GAP_S for one in turns),
    }


def stage_ends(turns: Sequence[TimedTurn]) -> list[float]:
    """The median second at which each stage was over, and then the median wait."""
    whole = [one.heard for one in turns if one.heard.timings.keys() >= _STAGES.keys()]
    ends = [np.median([one.timings[stage] / 1000 for one in whole]) for stage in _STAGES]
    return [round(float(end), 2) for end in (*ends, np.median([one.wait_s or 0 for one in whole]))]


def draw_waterfall(rows: Mapping[str, Sequence[TimedTurn]], file: Path) -> None:
    figure = Figure(figsize=(8, 1.2 + 0.8 * len(rows)), layout="constrained")
    axes, parts = figure.subplots(), [*_STAGES.values(), _REST]
    for row, turns in enumerate(rows.values()):
        ends = np.maximum.accumulate(stage_ends(turns))
        for step, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
            label, colour = parts[step]
            place = row + (step - 2) * 0.16
            axes.barh(place, end - start, 0.16, start, color=colour, label=None if row else label)
        axes.text(ends[-1], row + 0.32, f" {ends[-1]:.2f} s", va="center")
    axes.set_yticks(range(len(rows)), list(rows))
    axes.invert_yaxis()
    axes.set_xlabel("median seconds from the last sample of the question")
    axes.margins(x=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right", frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "waterfall"}):
        figure.savefig(file, metadata={"Date": None, "Creator": None})
