"""Compares a run with a baseline, on the turns they share and with the same expectations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from inglenook.eval import intervals
from inglenook.eval.checks import CHECKS
from inglenook.eval.intervals import Estimate
from inglenook.eval.limits import AnswerLimits
from inglenook.eval.saved_run import SavedRun
from inglenook.eval.scores import ScoredTurn, Scores, score

Trend = Literal["worse", "better", "same", "within noise"]
Pair = tuple[ScoredTurn, ScoredTurn]  # before, and now

_EXACT = {check.name for check in CHECKS if check.is_exact}
# A machine's own pace drifts from one run to the next, which no interval within a run can show.
_DRIFT_SHARE, _DRIFT_MS = 0.3, 200
_MIN_TURNS = 8  # with fewer, even all of them being slower could be chance


@dataclass(frozen=True)
class CheckChange:
    """The cases that got better or worse on one check."""

    check: str
    better: list[str]  # cases
    worse: list[str]
    broken: list[str]  # the worse cases that are deterministic
    mended: list[str]  # the better cases that are deterministic
    share: Estimate  # the change in the share of cases that pass

    @property
    def finding(self) -> Trend:
        if self.broken or self.share.high < 0:
            return "worse"
        if self.share.low > 0 or (self.mended and not self.worse):
            return "better"
        return "within noise" if self.better or self.worse else "same"


@dataclass(frozen=True)
class LatencyChange:
    """The change in time to first sound, for the skills or for the model."""

    answerer: str
    before_ms: float
    change_ms: Estimate
    turns: int

    @property
    def finding(self) -> Trend:
        drift = max(_DRIFT_SHARE * self.before_ms, _DRIFT_MS)
        if self.turns >= _MIN_TURNS and self.change_ms.low > drift:
            return "worse"
        is_better = self.turns >= _MIN_TURNS and self.change_ms.high < -drift
        return "better" if is_better else "within noise"


@dataclass(frozen=True)
class Comparison:
    """Every difference between a run and its baseline."""

    before: Scores
    changes: dict[str, CheckChange]
    waits: dict[str, LatencyChange]
    settings: dict[str, tuple[str, str]]  # those that differ


def compare(now: Scores, baseline: SavedRun, limits: AnswerLimits) -> Comparison:
    steps = {one.turn.key: one.turn.step for one in now.turns}
    before = score(baseline.with_expectations(steps), limits, now.gates)
    latest = {one.turn.key: one for one in now.turns}
    pairs = [(one, latest[one.turn.key]) for one in before.turns]
    changes = {check: change for check in now.gates if (change := _change(check, pairs))}
    waits = {who: wait for who in now.waits_ms if (wait := _latency_change(who, pairs))}
    old, new = baseline.settings, now.run.settings
    differing = [name for name in old | new if old.get(name) != new.get(name)]
    settings = {name: (old.get(name, ""), new.get(name, "")) for name in differing}
    return Comparison(before, changes, waits, settings)


def _change(check: str, pairs: Sequence[Pair]) -> CheckChange | None:
    """Counts by case, because one slip in a conversation spoils the turns after it."""
    gained, exact = Counter[str](), dict[str, int]()
    for old, new in pairs:
        if check in old.results and check in new.results:
            gain = bool(old.results[check]) - bool(new.results[check])
            gained[new.turn.case] += gain
            if gain and check in _EXACT and _is_deterministic(check, old, new):
                exact[new.turn.case] = min(gain, exact.get(new.turn.case, gain))
    if not gained:
        return None
    broken = [case for case, gain in exact.items() if gain < 0]
    better = [case for case, gain in gained.items() if gain > 0 and case not in broken]
    worse = [case for case, gain in gained.items() if gain < 0 or case in broken]
    mended = [case for case, gain in exact.items() if gain > 0]
    share = intervals.paired_change(len(better), len(worse), len(gained))
    return CheckChange(check, better, worse, broken, mended, share)


def _is_deterministic(check: str, old: ScoredTurn, new: ScoredTurn) -> bool:
    """Whether no model was involved, in hearing the question or in what is checked."""
    if old.turn.seen.was_aloud or new.turn.seen.was_aloud:
        return False
    return check == "route" or old.answerer == new.answerer == "skills"


def _latency_change(answerer: str, pairs: Sequence[Pair]) -> LatencyChange | None:
    waits = [
        (then, now)
        for old, new in pairs
        if old.answerer == new.answerer == answerer
        and old.turn.seen.was_aloud == new.turn.seen.was_aloud
        and (then := old.turn.seen.first_sound_ms) is not None
        and (now := new.turn.seen.first_sound_ms) is not None
    ]
    if not waits:
        return None
    change = intervals.median([now - then for then, now in waits], intervals.COMPARISON_LEVEL)
    return LatencyChange(answerer, median(then for then, _ in waits), change, len(waits))
