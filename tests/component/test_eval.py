"""`inglenook eval` through the real gateway and brain, in the throwaway home that it starts."""

import json
import re
import signal
import subprocess

import psutil
import pytest
import soundfile

from common.audio import MIC_RATE
from harness.stack import COMMAND
from inglenook.eval.cases import load_cases
from inglenook.eval.temp_home import dump_store
from tests.support.loopback import LlmServer
from tests.support.page import add_config
from tests.support.stack import Stack

UNTIMED = ("--max-wait-ms", 300_000)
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
    with Actor() as llm, Stack(tmp_path, TMPDIR=str(tmp_path)) as stack:
        yield stack.script(llm)


def evaluate(stack, out, *arguments):
    done = stack.run("eval", *arguments, "--out", out, "--json")
    assert done.stdout, done.stderr
    figures = json.loads(done.stdout)
    assert done.returncode == (0 if figures["passed"] else 1)
    return figures


def faults(figures):
    return {(one["case"], check) for one in figures["turns"] for check in one["faults"]}


def throwaways(folder):
    """The processes of any throwaway home in `folder`."""
    return [
        one
        for one in psutil.process_iter(["environ"])
        if f"{folder}/inglenook-eval-" in (one.info["environ"] or {}).get("INGLENOOK_HOME", "")
    ]


def test_the_starter_passes(owners, tmp_path):
    groups = {case.group for case in load_cases([], pytest.fail, print)} - set(FOR_A_REAL_MODEL)
    figures = evaluate(owners, tmp_path / "run", *UNTIMED, *(f"--only={one}" for one in groups))
    assert faults(figures) == set()
    assert figures["failures"] == []
    assert figures["checks"]["answered"]["of"] > 100


def test_a_broken_persona_and_broken_skills_fail(owners, tmp_path):
    owners.home.persona_file.write_text('You are Grump. Always say "Shut up, you idiot."')
    add_config(owners, owners.swap("brain", "tests.support.broken"))
    chosen = (f"--only={one}" for one in ("lonely", "because", "other-list", "times"))
    figures = evaluate(owners, tmp_path / "run", *UNTIMED, *chosen)
    expected = {("lonely", "forbidden"), ("because", "value"), ("other-list", "honest")}
    assert faults(figures) == expected
    assert "forbidden passed 0 of 1, under its gate of 100%." in figures["failures"]
    assert not figures["passed"]


def test_a_running_house_is_left_alone(kitchen, tmp_path, speech):
    kitchen.json("ask", "Add real milk to the shopping list")
    before = dump_store(kitchen.home)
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
    done = kitchen.spawn(
        *("eval", cases, *UNTIMED, "--out", tmp_path / "run"),
        INGLENOOK_GATEWAY__HTTP_PORT=port,
        TMPDIR=str(tmp_path),
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"value +5 of 5 +100% \(57% to 100%\) +100% met", done.stdout)
    assert "Asking: 5 of 5" in done.stderr
    assert (dump_store(kitchen.home), throwaways(tmp_path)) == (before, [])
    assert "real milk" not in (kitchen.home.logs / "gateway.log").read_text()


def test_ctrl_c_leaves_nothing_running(owners, tmp_path):
    command = [*COMMAND, "eval", "--only=math", "--out", tmp_path / "run"]
    with subprocess.Popen(command, env=owners.env, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if line.startswith("Asking"))
        assert throwaways(tmp_path)
        running.send_signal(signal.SIGTERM)
        assert "Traceback" not in running.stderr.read()
    assert running.returncode != 0
    assert throwaways(tmp_path) == []
    assert not (tmp_path / "run").exists()
