"""One run against a baseline, on the turns that both have, and by the same expectations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from inglenook.eval import intervals
from inglenook.eval.checks import CHECKS
from inglenook.eval.intervals import Estimate
from inglenook.eval.limits import Limits
from inglenook.eval.saved import Run
from inglenook.eval.scores import Marked, Scores, score

Finding = Literal["worse", "better", "same", "within noise"]
Pair = tuple[Marked, Marked]  # before, and now

_EXACT = {check.name for check in CHECKS if check.is_exact}
# A machine's own pace drifts from one run to the next, which no interval within a run can show.
_DRIFT_SHARE, _DRIFT_MS = 0.3, 200
_FEWEST_WAITS = 8  # with fewer, even all of them being slower could be chance


@dataclass(frozen=True)
class Change:
    check: str
    better: list[str]  # cases
    worse: list[str]
    broken: list[str]  # of the worse, those in which chance has no part
    mended: list[str]
    share: Estimate  # the change in the share of cases that pass

    @property
    def finding(self) -> Finding:
        if self.broken or self.share.high < 0:
            return "worse"
        if self.share.low > 0 or (self.mended and not self.worse):
            return "better"
        return "within noise" if self.better or self.worse else "same"


@dataclass(frozen=True)
class WaitChange:
    answerer: str
    before_ms: float
    change_ms: Estimate
    turns: int

    @property
    def finding(self) -> Finding:
        drift = max(_DRIFT_SHARE * self.before_ms, _DRIFT_MS)
        if self.turns >= _FEWEST_WAITS and self.change_ms.low > drift:
            return "worse"
        is_better = self.turns >= _FEWEST_WAITS and self.change_ms.high < -drift
        return "better" if is_better else "within noise"


@dataclass(frozen=True)
class Comparison:
    before: Scores
    changes: dict[str, Change]
    waits: dict[str, WaitChange]
    settings: dict[str, tuple[str, str]]  # those that differ


def compare(now: Scores, baseline: Run, limits: Limits) -> Comparison:
    steps = {one.turn.key: one.turn.step for one in now.turns}
    before = score(baseline.expecting(steps), limits, now.gates)
    latest = {one.turn.key: one for one in now.turns}
    pairs = [(one, latest[one.turn.key]) for one in before.turns]
    changes = [_change(check, pairs) for check in now.gates]
    waits = [_wait_change(answerer, pairs) for answerer in now.waits_ms]
    old, new = baseline.settings, now.run.settings
    return Comparison(
        before,
        {change.check: change for change in changes if change},
        {wait.answerer: wait for wait in waits if wait},
        {
            name: (old.get(name, ""), new.get(name, ""))
            for name in old | new
            if old.get(name) != new.get(name)
        },
    )


def _change(check: str, pairs: Sequence[Pair]) -> Change | None:
    """By case, since one slip in a conversation spoils the turns after it."""
    gained, exact = Counter[str](), dict[str, int]()
    for old, new in pairs:
        if check in old.marks and check in new.marks:
            gain = bool(old.marks[check]) - bool(new.marks[check])
            gained[new.turn.case] += gain
            if gain and check in _EXACT and _is_by_code(check, old, new):
                exact[new.turn.case] = min(gain, exact.get(new.turn.case, gain))
    if not gained:
        return None
    broken = [case for case, gain in exact.items() if gain < 0]
    better = [case for case, gain in gained.items() if gain > 0 and case not in broken]
    worse = [case for case, gain in gained.items() if gain < 0 or case in broken]
    mended = [case for case, gain in exact.items() if gain > 0]
    share = intervals.paired_change(len(better), len(worse), len(gained))
    return Change(check, better, worse, broken, mended, share)


def _is_by_code(check: str, old: Marked, new: Marked) -> bool:
    """Whether no model had a say, in hearing the question or in what is checked."""
    if old.turn.seen.was_aloud or new.turn.seen.was_aloud:
        return False
    return check == "route" or old.answerer == new.answerer == "skills"


def _wait_change(answerer: str, pairs: Sequence[Pair]) -> WaitChange | None:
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
    change = intervals.median([now - then for then, now in waits], intervals.FOR_A_CHANGE)
    return WaitChange(answerer, median(then for then, _ in waits), change, len(waits))
