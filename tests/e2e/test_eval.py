"""`inglenook eval` with the real voice and Whisper."""

import json

import pytest
import soundfile

from common.audio import MIC_RATE
from common.config.reader import load_config
from inglenook.eval.cases import load_cases
from inglenook.eval.limits import AnswerLimits
from inglenook.eval.runner import CaseRunner
from inglenook.eval.saved_run import SavedRun
from inglenook.eval.scores import parse_gates, score
from tests.support.stack import SMALL_STT, Stack

SAMPLE = ("times", "because", "no-timer")


async def test_a_sample_of_the_starter_passes_when_asked_and_answered_aloud(kitchen):
    cases = [case for case in load_cases([], pytest.fail, print) if case.id in SAMPLE]
    runner = CaseRunner(kitchen.home, load_config(kitchen.home.config_file), aloud=True)
    turns = await runner.run(cases, lambda: None)
    run = SavedRun(started="2027-03-01 18:05 +0000", settings={}, turns=turns)
    scored = score(run, AnswerLimits(first_sound_ms=300_000), parse_gates([])).turns
    assert [one.faults for one in scored] == [{}] * len(SAMPLE)
    assert all(turn.seen.was_aloud and turn.seen.heard_back for turn in turns)


def test_hearing_side_by_side(tmp_path, speech):
    said = {"Ann": "What time is it?", "Sam": "Set a timer for ten minutes."}
    written = said | {"Sam": "Set a timer for two hours."}
    for name, text in said.items():
        (folder := tmp_path / "voices" / name).mkdir(parents=True)
        soundfile.write(folder / "1.wav", speech(text), MIC_RATE)
        (folder / "1.txt").write_text(written[name])
    with Stack(tmp_path) as stack:
        options = ("--model", SMALL_STT, "--max-wer", 10, "--out", tmp_path / "run", "--json")
        done = stack.run("eval", "hearing", tmp_path / "voices", *options)
    assert done.returncode == 1, done.stderr
    figures = json.loads(done.stdout)
    assert list(figures["models"]) == [figures["current"], SMALL_STT]
    own = figures["models"][figures["current"]]
    assert {who: one["value"] for who, one in own["speakers"].items()} == {"Ann": 0, "Sam": 2 / 6}
    assert figures["failures"] == [f"{figures['current']} has 20.0% word errors, over 10%."]
    assert all(one["median_ms"] > 0 for one in figures["models"].values())
