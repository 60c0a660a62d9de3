"""Renders the reports of `eval run` and `eval hearing`."""

import base64
from pathlib import Path

import jinja2

from common.audio import MIC_RATE
from inglenook.eval.audio import as_mp3
from inglenook.eval.hearing.comparison import SttComparison
from inglenook.eval.report import plots
from inglenook.eval.saved_run import SOUNDS
from inglenook.eval.scores import MEANINGS, ScoredTurn, Scores
from inglenook.eval.summary import Summary

_MOST_SPEAKERS_DRAWN = 12

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def run_page(summary: Summary, folder: Path) -> str:
    """`folder` has the run's sounds. One that has been deleted is left out."""
    now = summary.scores
    before = summary.comparison.before if summary.comparison else None
    runs = {"this run": now} | ({plots.BASELINE: before} if before else {})
    shares = {name: {one.check: one.share for one in run.totals} for name, run in runs.items()}
    waits = {
        answerer if run is now else f"{answerer}, {name}": run.waits_ms[answerer]
        for answerer in now.waits_ms
        for name, run in runs.items()
        if answerer in run.waits_ms
    }

    def sound(name: str) -> str:
        file = folder / SOUNDS / name
        return _data_url("audio/mpeg", file.read_bytes()) if file.is_file() else ""

    return _TEMPLATES.get_template("run.html").render(
        summary=summary,
        run=now.run,
        meanings=MEANINGS,
        shares_plot=_svg_url(plots.shares(shares, "turns that pass", now.gates)),
        waits_plot=waits and _svg_url(plots.waits(waits, "milliseconds to the first sound")),
        cases=_by_case(now),
        earlier={one.turn.key: one for one in before.turns} if before else {},
        sound=sound,
    )


def hearing_page(comparison: SttComparison, failures: list[str]) -> str:
    drawn = comparison.by_speaker if len(comparison.speakers) <= _MOST_SPEAKERS_DRAWN else {}
    rates = {
        model: {"everyone": overall} | {who: each[model] for who, each in drawn.items()}
        for model, overall in comparison.overall.items()
    }
    times = {model: [one.ms for one in each] for model, each in comparison.heard.items()}
    return _TEMPLATES.get_template("hearing.html").render(
        comparison=comparison,
        failures=failures,
        errors_plot=_svg_url(plots.shares(rates, "word errors", {})),
        times_plot=_svg_url(plots.waits(times, "milliseconds for a recording")),
        sound=lambda clip: _data_url("audio/mpeg", as_mp3(clip.pcm, MIC_RATE)),
    )


def _by_case(scores: Scores) -> dict[bool, dict[str, list[ScoredTurn]]]:
    """Groups turns by whether their case passes, and then by case."""
    failing = {one.turn.case for one in scores.turns if one.faults}
    cases: dict[bool, dict[str, list[ScoredTurn]]] = {False: {}, True: {}}
    for one in scores.turns:
        cases[one.turn.case not in failing].setdefault(one.turn.case, []).append(one)
    return cases


def _svg_url(svg: bytes) -> str:
    return _data_url("image/svg+xml", svg)


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
