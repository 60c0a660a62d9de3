import random
import shutil
from pathlib import Path

import pytest

from common.runtime.errors import UserError
from inglenook.eval import intervals
from inglenook.eval.comparison import compare
from inglenook.eval.limits import AnswerLimits
from inglenook.eval.saved_run import SavedRun
from inglenook.eval.scores import score
from tests.support.runs import evaluate, save, turn


def facts(right, of, **fields):
    """The model knows those whose numbers are in `right`."""
    return [turn(n, "Yes." if n in right else "No.", {"must": "yes"}, **fields) for n in range(of)]


@pytest.fixture
def against(tmp_path):
    def against(before, now, *more):
        baseline = save(tmp_path / "before", before, persona="Pip")
        return evaluate("score", save(tmp_path / "now", now), "--baseline", baseline, *more)

    return against


def test_wilsons_interval():
    assert intervals.share(8, 10) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)
    assert intervals.share(10, 10) == pytest.approx((1, 0.7225, 1), abs=1e-4)


def test_gates(tmp_path):
    run = save(tmp_path / "run", facts(range(8), 10))
    assert evaluate("score", run)["passed"]
    assert evaluate("score", run, "--gate", "Words = 81%")["failures"] == [
        "words passed 8 of 10, under its gate of 81%."
    ]
    assert not evaluate("score", run, "--max-wait-ms", 499)["passed"]
    assert not evaluate("score", run, "--gate", "judge=50")["passed"]


@pytest.mark.parametrize(
    ("gate", "message"),
    [("word=90", "did you mean words"), ("words=0.9", "Write words=90"), ("words=101", "cannot")],
)
def test_a_bad_gate(tmp_path, gate, message):
    with pytest.raises(UserError, match=message):
        evaluate("score", save(tmp_path / "run", facts([], 1)), "--gate", gate)


def test_a_few_slips_of_the_model_are_noise(against):
    figures = against(facts(range(32), 40), facts(range(3, 33), 40))
    assert figures["passed"]
    assert figures["baseline"]["checks"]["words"]["finding"] == "within noise"
    assert figures["checks"]["words"]["gate_state"] == "under, within noise"
    assert figures["baseline"]["settings"] == {"persona": ["Pip", ""]}


def test_many_are_a_regression_though_the_gate_is_met(against):
    figures = against(facts(range(60), 60), facts(range(52), 60))
    assert figures["failures"] == ["words is worse than the baseline, in 52, 53, 54 and 5 more."]


def test_a_small_suite_that_collapses_fails(against):
    assert not against(facts(range(3), 3), facts([], 3))["passed"]


def test_an_old_miss_is_excused_unless_its_gate_is_named(against, tmp_path):
    assert against(facts([1], 10), facts([2], 10))["passed"]
    again = ("score", tmp_path / "now", "--baseline", tmp_path / "before")
    assert not evaluate(*again, "--gate", "words=80")["passed"]


@pytest.mark.parametrize(("aloud", "passed"), [(False, False), (True, True)])
def test_one_slip_of_a_skill_is_a_regression_unless_it_may_have_misheard(against, aloud, passed):
    runs = (facts(range(right), 60, route="math", was_aloud=aloud) for right in (60, 59))
    assert against(*runs)["passed"] == passed


def test_one_conversation_counts_once(against):
    def talk(text):
        return [turn("long", text, {"must": "yes"}, number=n + 1) for n in range(10)]

    figures = against(talk("Yes."), talk("No."), "--gate", "words=0")
    assert figures["baseline"]["checks"]["words"]["finding"] == "within noise"


@pytest.mark.parametrize(
    ("ms", "finding"), [(1250, "within noise"), (1500, "worse"), (600, "better")]
)
def test_a_slower_start(against, ms, finding):
    figures = against(
        facts(range(9), 9, first_sound_ms=1000), facts(range(9), 9, first_sound_ms=ms)
    )
    assert figures["baseline"]["first_sound"]["model"]["finding"] == finding
    assert figures["passed"] == (finding != "worse")


def test_the_same_model_twice_is_seldom_called_a_change():
    luck = random.Random(1)

    def run():
        turns = facts({n for n in range(30) if luck.random() < 0.6}, 30, first_sound_ms=None)
        return SavedRun(started="", settings={}, turns=turns)

    changes = [
        compare(score(run(), AnswerLimits(), {}), run(), AnswerLimits()).changes for _ in range(200)
    ]
    assert sum(one["words"].finding in ("worse", "better") for one in changes) <= 6


def test_scoring_again_with_new_expectations(tmp_path):
    run = save(tmp_path / "run", facts([], 2))
    before = (run / "run.json").read_bytes()
    (cases := tmp_path / "cases.csv").write_text("id,say,must\n1,Question 1?,no\n7,New?,x")
    figures = evaluate("score", run / "report.html", "--cases", cases)
    assert (figures["passed"], figures["checks"]["words"]["of"]) == (True, 1)
    assert (run / "run.json").read_bytes() == before


def test_what_cannot_be_compared_is_refused(against, tmp_path):
    with pytest.raises(UserError, match="none of these cases"):
        against([turn("one", "Yes.")], [turn("other", "Yes.")])
    with pytest.raises(UserError, match="not a saved run"):
        evaluate("score", tmp_path)
    with pytest.raises(UserError, match="exists already"):
        evaluate("--out", tmp_path / "now")


def test_the_first_format_still_opens(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "formats" / "eval-1.json", tmp_path / "run.json")
    figures = evaluate("score", tmp_path)
    assert figures["turns"][0]["deed"]["args"]["seconds"] == 900
    assert figures["checks"]["value"]["passed"] == 2
