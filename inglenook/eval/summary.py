"""Decides whether a run passes, and formats its figures."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from inglenook.eval import intervals
from inglenook.eval.comparison import CheckChange, Comparison
from inglenook.eval.judge import Verdict
from inglenook.eval.scores import JUDGE, CheckTotal, ScoredTurn, Scores

_CASES_SHOWN = 3
_AGAINST_BASELINE = "against baseline (99%)"
_MEDIAN = "{value:,.0f} ms ({low:,.0f} to {high:,.0f})"
_SHIFT = "{}: {:+,.0f} ms ({:+,.0f} to {:+,.0f})"


@dataclass(frozen=True)
class Summary:
    """A run's outcome, as rows for the terminal and the report, or as JSON."""

    scores: Scores
    comparison: Comparison | None
    custom_gates: Collection[str]

    @cached_property
    def failures(self) -> list[str]:
        """Why the run does not pass."""
        reasons = [
            f"{total.check} passed {total.passed} of {total.of}, under its gate of {total.gate:g}%."
            for total in self.scores.totals
            if self.gate_state(total) == "missed"
        ]
        verdicts = self.scores.verdicts
        if 2 * verdicts["kept"] < verdicts.total() and self.scores.gates[JUDGE]:
            reasons.append("Most of the judge's verdicts were thrown out. Use a better judge.")
        if JUDGE in self.custom_gates and self.scores.gates[JUDGE] and not verdicts:
            reasons.append("There is a gate for the judge, but no verdicts. Give --judge.")
        if self.comparison:
            changes, waits = self.comparison.changes.values(), self.comparison.waits.values()
            reasons += [_regression(one) for one in changes if one.finding == "worse"]
            reasons += [
                f"The first sound from the {one.answerer} is {one.change_ms.value:,.0f} ms later."
                for one in waits
                if one.finding == "worse"
            ]
        return reasons

    def gate_state(self, total: CheckTotal) -> str:
        """Says if a gate is met. With a baseline, a default gate fails only on a regression."""
        if total.meets_gate:
            return "met"
        if not self.comparison or total.check in self.custom_gates:
            return "missed"
        before = {one.check: one for one in self.comparison.before.totals}.get(total.check)
        if before and not before.meets_gate:
            return "under, as before"
        change = self.comparison.changes.get(total.check)
        may_be_chance = change and change.worse and change.finding != "worse"
        is_near = before and total.share.value >= before.share.low
        return "under, within noise" if may_be_chance and is_near else "missed"

    def check_rows(self) -> list[dict[str, str]]:
        rows = []
        for total in self.scores.totals:
            share = total.share
            row = {
                "check": total.check,
                "passed": f"{total.passed} of {total.of}",
                "share (95%)": f"{share.value:.0%} ({share.low:.0%} to {share.high:.0%})",
                "gate": f"{total.gate:g}% {self.gate_state(total)}",
            }
            if self.comparison:
                row[_AGAINST_BASELINE] = _describe_change(self.comparison.changes.get(total.check))
            rows.append(row)
        return rows

    def wait_rows(self) -> list[dict[str, str]]:
        rows = []
        for answerer, wait in self._waits.items():
            row = {
                "first sound": answerer,
                "turns": str(wait["turns"]),
                "median (95%)": _MEDIAN.format(**wait["median_ms"]),
                "95th percentile": f"{wait['p95_ms']:,.0f} ms",
            }
            if self.comparison:
                one = self.comparison.waits.get(answerer)
                row[_AGAINST_BASELINE] = _SHIFT.format(one.finding, *one.change_ms) if one else "-"
            rows.append(row)
        return rows

    def notes(self) -> list[str]:
        notes, run, verdicts = [], self.scores.run, self.scores.verdicts
        if verdicts:
            notes.append(
                f"The judge, {run.judge}, gave {verdicts.total()} verdicts. Thrown out: "
                f"{verdicts['misquoted']} whose quote is not in the reply, "
                f"and {verdicts['unreadable']} that could not be read."
            )
        if labelled := {turn.case for turn in run.turns if turn.labelled_by.lower() == "model"}:
            notes.append(f"{len(labelled)} of the cases are model-labelled.")
        if self.comparison:
            shared = len(self.comparison.before.turns)
            notes.append(f"The baseline has {shared} of these {len(run.turns)} turns.")
            if self.comparison.settings:
                notes.append(f"It differs in: {', '.join(self.comparison.settings)}.")
        return notes

    def as_json(self) -> dict[str, Any]:
        run, comparison = self.scores.run, self.comparison
        verdicts = {one: self.scores.verdicts[one] for one in ("kept", "misquoted", "unreadable")}
        return {
            "passed": not self.failures,
            "failures": self.failures,
            "started": run.started,
            "settings": run.settings,
            "checks": {
                total.check: {
                    **{"passed": total.passed, "of": total.of, "share": total.share._asdict()},
                    **{"gate": total.gate, "gate_state": self.gate_state(total)},
                }
                for total in self.scores.totals
            },
            "first_sound": self._waits,
            "judge": {"model": run.judge, **verdicts} if run.judge else None,
            "baseline": comparison and _comparison_json(comparison),
            "turns": list(map(_turn_json, self.scores.turns)),
        }

    @cached_property
    def _waits(self) -> dict[str, dict[str, Any]]:
        return {
            answerer: {
                "turns": len(waits),
                "median_ms": intervals.median(waits)._asdict(),
                "p95_ms": float(np.percentile(waits, 95)),
            }
            for answerer, waits in self.scores.waits_ms.items()
        }


def _regression(change: CheckChange) -> str:
    cases = change.broken or change.worse
    more = f" and {len(cases) - _CASES_SHOWN} more" if len(cases) > _CASES_SHOWN else ""
    return f"{change.check} is worse than the baseline, in {', '.join(cases[:_CASES_SHOWN])}{more}."


def _describe_change(change: CheckChange | None) -> str:
    if not change or change.finding == "same":
        return "same" if change else "-"
    counts = f"{change.finding}: {len(change.worse)} down, {len(change.better)} up"
    if change.broken or change.mended:
        return f"{counts}, {len(change.broken) + len(change.mended)} by code alone"
    return f"{counts} ({change.share.low:+.0%} to {change.share.high:+.0%})"


def _comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "started": comparison.before.run.started,
        "turns": len(comparison.before.turns),
        "settings": comparison.settings,
        "checks": {
            name: asdict(one) | {"share": one.share._asdict(), "finding": one.finding}
            for name, one in comparison.changes.items()
        },
        "first_sound": {
            name: asdict(one) | {"change_ms": one.change_ms._asdict(), "finding": one.finding}
            for name, one in comparison.waits.items()
        },
    }


def _turn_json(one: ScoredTurn) -> dict[str, Any]:
    turn, verdict = one.turn, one.verdict
    return {
        **{"case": turn.case, "turn": turn.number, "question": turn.step.question},
        **turn.seen.model_dump(include={"heard", "text", "route", "deed", "first_sound_ms"}),
        "checks": {name: not why for name, why in one.results.items()},
        "faults": one.faults,
        "verdict": verdict.model_dump() if isinstance(verdict, Verdict) else verdict,
    }
