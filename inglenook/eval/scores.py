"""Scores a saved run against the checks and their gates. No model is needed."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from common.runtime.errors import UserError, did_you_mean
from inglenook.eval import intervals
from inglenook.eval.checks import CHECKS, PASSED
from inglenook.eval.intervals import Estimate
from inglenook.eval.judge import PASS_MARK, Rejection, Verdict, read_verdict
from inglenook.eval.limits import AnswerLimits
from inglenook.eval.saved_run import SavedRun, SavedTurn

JUDGE = "judge"
GATES = {check.name: float(check.gate) for check in CHECKS} | {JUDGE: 80.0}
MEANINGS = {check.name: check.meaning for check in CHECKS}
MEANINGS[JUDGE] = f"the judge gives it {PASS_MARK} of 5, or more"


@dataclass(frozen=True)
class ScoredTurn:
    """One turn, with the result of each check."""

    turn: SavedTurn
    results: dict[str, str]  # for each check that applies, why it failed, or `PASSED`
    verdict: Verdict | Rejection | None

    @property
    def faults(self) -> dict[str, str]:
        return {name: why for name, why in self.results.items() if why}

    @property
    def answerer(self) -> str:
        return "model" if self.turn.seen.route == "llm" else "skills"


@dataclass(frozen=True)
class CheckTotal:
    """How many turns passed one check."""

    check: str
    passed: int
    of: int
    gate: float  # a percentage

    @property
    def share(self) -> Estimate:
        return intervals.share(self.passed, self.of)

    @property
    def meets_gate(self) -> bool:
        return 100 * self.passed >= self.gate * self.of


@dataclass(frozen=True)
class Scores:
    """The scored turns of a run, and their totals."""

    run: SavedRun
    turns: list[ScoredTurn]
    gates: Mapping[str, float]

    @property
    def totals(self) -> list[CheckTotal]:
        return [
            CheckTotal(name, results.count(PASSED), len(results), gate)
            for name, gate in self.gates.items()
            if (results := [one.results[name] for one in self.turns if name in one.results])
        ]

    @property
    def verdicts(self) -> Counter[str]:
        """How many were `kept`, `misquoted` and `unreadable`."""
        given = (one.verdict for one in self.turns if one.verdict)
        return Counter("kept" if isinstance(one, Verdict) else one for one in given)

    @property
    def waits_ms(self) -> dict[str, list[int]]:
        waits: dict[str, list[int]] = {}
        for one in self.turns:
            if (wait := one.turn.seen.first_sound_ms) is not None:
                waits.setdefault(one.answerer, []).append(wait)
        return dict(sorted(waits.items(), reverse=True))


def score(run: SavedRun, limits: AnswerLimits, custom_gates: Mapping[str, float]) -> Scores:
    return Scores(run, [_score_turn(turn, limits) for turn in run.turns], {**GATES, **custom_gates})


def parse_gates(typed: Sequence[str]) -> dict[str, float]:
    """Parses `--gate` values, each of the form CHECK=PERCENT."""
    gates = {}
    for one in typed:
        found = re.fullmatch(r"\s*([a-z]+)\s*[=:]\s*(\d+(?:[.,]\d+)?)\s*(%?)\s*", one.lower())
        if not found or (percent := float(found[2].replace(",", "."))) > 100:
            raise UserError(f"--gate cannot be {one!r}. Give a check and a percentage: words=90.")
        if found[1] not in GATES:
            near = did_you_mean(found[1], GATES)
            raise UserError(f"There is no check {found[1]}{near}. They are: {', '.join(GATES)}.")
        if 0 < percent <= 1 and not found[3]:
            raise UserError(
                f"--gate {one} could be a share or a percentage. "
                f"Write {found[1]}={percent * 100:g}, or {found[1]}={percent:g}%."
            )
        gates[found[1]] = percent
    return gates


def _score_turn(turn: SavedTurn, limits: AnswerLimits) -> ScoredTurn:
    faults = {check.name: check.fault(turn.step, turn.seen, limits) for check in CHECKS}
    written = turn.seen.verdict
    verdict = None if written is None else read_verdict(written, turn.seen.text)
    if isinstance(verdict, Verdict):
        is_good = verdict.score >= PASS_MARK
        faults[JUDGE] = PASSED if is_good else f"{verdict.score:g} of 5. {verdict.reason}"
    return ScoredTurn(turn, {name: why for name, why in faults.items() if why is not None}, verdict)
