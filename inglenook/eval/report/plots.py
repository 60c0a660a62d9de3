"""Draws the report's plots, as SVG."""

import io
from collections.abc import Mapping, Sequence
from typing import cast

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from inglenook.eval.intervals import Estimate

BASELINE = "baseline"

_INK = "#3a2114"
_COLOURS = ("#a84400", "#1d5fae", "#17692f", "#7b3fa0", "#8a6d00", "#00727a")
_GREY = "#8f8378"
# A speaker's name is text, and never a formula.
matplotlib.rcParams.update({"text.parse_math": False, "svg.fonttype": "none", "font.size": 11})


def shares(
    series: Mapping[str, Mapping[str, Estimate]], label: str, gates: Mapping[str, float]
) -> bytes:
    """Plots a row for each name, with each series' share and its interval."""
    names = list(next(iter(series.values())))
    axes = _axes(1.1 + len(names) * (0.14 + 0.12 * len(series)), label)
    step = 0.6 / len(series)
    for at, (title, figures) in enumerate(series.items()):
        drawn = [name for name in names if name in figures]
        if drawn:
            values, lows, highs = np.array([figures[name] for name in drawn]).T
            rows = [names.index(name) + step * (at - (len(series) - 1) / 2) for name in drawn]
            reach = np.maximum([values - lows, highs - values], 0)
            axes.errorbar(values, rows, xerr=reach, fmt="o", color=_colour(title, at), label=title)
    if gates:
        marks = [gates[name] / 100 for name in names]
        axes.scatter(marks, range(len(names)), 220, _INK, marker="|", label="gate")
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlim(left=-0.02)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return _svg(axes)


def waits(series: Mapping[str, Sequence[float]], label: str) -> bytes:
    """Plots the cumulative distribution of each series of times."""
    axes = _axes(3.7, label)
    for at, (title, values) in enumerate(series.items()):
        is_old = title.endswith(BASELINE)
        colour = _colour(title, at // 2 if any(BASELINE in one for one in series) else at)
        axes.ecdf(values, label=title, color=colour, linestyle=":" if is_old else "-")
    axes.set_xlim(left=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _svg(axes)


def _colour(title: str, at: int) -> str:
    return _GREY if title == BASELINE else _COLOURS[at % len(_COLOURS)]


def _axes(height: float, label: str) -> Axes:
    axes = Figure((6.2, max(height, 2.4)), layout="constrained").subplots()
    axes.set_xlabel(label)
    axes.grid(axis="x", alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> bytes:
    figure = cast(Figure, axes.figure)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(out := io.BytesIO(), format="svg", transparent=True, metadata={"Date": None})
    return out.getvalue()
