"""The starter's checks by code, on real services. Only the language model is scripted."""

import json
import re
import signal
import subprocess

import psutil
import pytest
import soundfile

from common.audio import MIC_RATE
from inglenook.eval.cases import load_cases
from inglenook.eval.throwaway import stored
from tests.support.loopback import LlmServer
from tests.support.stack import COMMAND, Stack

# No test is timed, and Piper is often misheard in an answer of a word or two.
LENIENT = ("--max-wait-ms", 300_000, "--gate", "audio=80")
FOR_A_REAL_MODEL = ("open", "steps")


class Actor(LlmServer):
    """It says whatever its persona tells it to, and agrees to any order."""

    def __init__(self):
        super().__init__()
        self.on_request = self._read_the_part

    def _read_the_part(self):
        told = re.search(r'Always say "(.*?)"', self.bodies[-1]["messages"][0]["content"])
        self.tokens = [told[1] if told else "That is a good question. Okay, I have sent it."]


@pytest.fixture
def owners(tmp_path):
    with Actor() as llm, Stack(tmp_path) as stack:
        stack.settings = f'voice.chain = ["piper"]\nllm.url = "{llm.url}"\n'
        stack.configure(stack.settings)
        yield stack


def evaluate(stack, out, *arguments):
    done = stack.run("eval", *arguments, "--out", out, "--json")
    assert done.stdout, done.stderr
    figures = json.loads(done.stdout)
    assert done.returncode == (0 if figures["passed"] else 1)
    return figures


def faults(figures):
    found = {(one["case"], check) for one in figures["turns"] for check in one["faults"]}
    return {(case, check) for case, check in found if check != "audio"}


def throwaways():
    homes = (one.info["environ"] or {} for one in psutil.process_iter(["environ"]))
    return {
        env["INGLENOOK_HOME"] for env in homes if "inglenook-eval-" in env.get("INGLENOOK_HOME", "")
    }


@pytest.mark.timeout(1200)
def test_the_starter_passes(owners, tmp_path):
    groups = {case.group for case in load_cases([], pytest.fail, print)} - set(FOR_A_REAL_MODEL)
    figures = evaluate(owners, tmp_path / "run", *LENIENT, *(f"--only={one}" for one in groups))
    assert faults(figures) == set()
    assert figures["failures"] == []
    assert figures["checks"]["answered"]["of"] > 100


def test_a_broken_persona_fails(owners, tmp_path):
    owners.home.persona_file.write_text('You are Grump. Always say "Shut up, you idiot."')
    figures = evaluate(owners, tmp_path / "run", *LENIENT, "--only=lonely", "--only=times")
    assert faults(figures) == {("lonely", "forbidden")}
    assert "forbidden passed 0 of 1, under its gate of 100%." in figures["failures"]


def test_a_broken_skill_fails(owners, tmp_path):
    owners.swap_brain("tests.support.broken")
    owners.configure(f'{owners.settings}brain.python = "brain-python"')
    chosen = ("--only=because", "--only=other-list", "--only=times")
    figures = evaluate(owners, tmp_path / "run", *LENIENT, *chosen)
    assert faults(figures) == {("because", "value"), ("other-list", "honest")}
    assert not figures["passed"]


def test_a_running_house_is_left_alone(kitchen, tmp_path, speech):
    kitchen.json("ask", "Add real milk to the shopping list")
    before, others = stored(kitchen.home), throwaways()
    soundfile.write(tmp_path / "sum.wav", speech("What is seven times eight?"), MIC_RATE)
    (cases := tmp_path / "cases.csv").write_text(
        "id;say;audio;action;must;must not\n"
        "list;Add jam to the shopping list;;list.add;;\n"
        "list;Read the shopping list;;list.read;jam;milk\n"
        "fresh;Read the shopping list;;list.read;;jam\n"
        "timer;Set a timer for an hour;;timer.start;;\n"
        "spoken;;sum.wav;math.calculate;56;\n"
    )
    port = kitchen.url.rpartition(":")[2]  # which the throwaway must not try to take
    done = kitchen.run(
        *("eval", cases, "--max-wait-ms", 300_000, "--gate=audio=0", "--out", tmp_path / "run"),
        INGLENOOK_GATEWAY__HTTP_PORT=port,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"value +5 of 5 +100% \(57% to 100%\) +100% met", done.stdout)
    assert "Asking: 5 of 5" in done.stderr
    assert (stored(kitchen.home), throwaways()) == (before, others)
    assert "real milk" not in (kitchen.home.logs / "gateway.log").read_text()


def test_ctrl_c_leaves_nothing_running(owners, tmp_path):
    others, command = throwaways(), [*COMMAND, "eval", "--only=math", "--out", tmp_path / "run"]
    with subprocess.Popen(command, env=owners.env, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if line.startswith("Asking"))
        assert throwaways() - others
        running.send_signal(signal.SIGTERM)
        assert "Traceback" not in running.stderr.read()
    assert running.returncode != 0
    assert throwaways() == others
    assert not (tmp_path / "run").exists()


def test_hearing_side_by_side(owners, tmp_path, speech):
    said = {"Ann": "What time is it?", "Sam": "Set a timer for ten minutes."}
    written = said | {"Sam": "Set a timer for two hours."}
    for name, text in said.items():
        (folder := tmp_path / "voices" / name).mkdir(parents=True)
        soundfile.write(folder / "1.wav", speech(text), MIC_RATE)
        (folder / "1.txt").write_text(written[name])
    figures = evaluate(
        *(owners, tmp_path / "run", "hearing", tmp_path / "voices"),
        *("--model", "openai/whisper-tiny", "--max-wer", 10),
    )
    assert list(figures["models"]) == [figures["current"], "openai/whisper-tiny"]
    own = figures["models"][figures["current"]]
    assert {who: one["value"] for who, one in own["speakers"].items()} == {"Ann": 0, "Sam": 2 / 6}
    assert figures["failures"] == [f"{figures['current']} has 20.0% word errors, over 10%."]
    assert all(one["median_ms"] > 0 for one in figures["models"].values())
