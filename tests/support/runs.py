"""Saved runs that are written by hand, and `eval` in this process."""

import json

from common.lang.en.rewrite import to_spoken
from common.runtime.errors import UserError
from inglenook.eval.cases import Step
from inglenook.eval.saved_run import FILE, Observation, SavedRun, SavedTurn
from tests.support.cli import call_cli
from tests.support.loopback import Server


def seen(text, **fields):
    usual = {"outcome": "answered", "route": "llm", "first_sound_ms": 500}
    return Observation(
        **usual | {"text": text, "spoken": to_spoken(text), "heard_back": text} | fields
    )


def turn(case, text, expects=None, number=1, **fields):
    step = Step(**{"say": f"Question {number}?"} | (expects or {}))
    return SavedTurn(case=str(case), number=number, step=step, seen=seen(text, **fields))


def save(folder, turns, **settings):
    folder.mkdir()
    SavedRun(started="2027-03-01 18:05 +0000", settings=settings, turns=turns).save(folder / FILE)
    return folder


def evaluate(*arguments):
    """Its JSON, which must agree with its exit status. A refusal is raised."""
    done = call_cli(["eval", *arguments, "--json"])
    if not done.stdout:
        raise UserError(done.stderr)
    figures = json.loads(done.stdout)
    assert done.returncode == (0 if figures["passed"] else 1)
    return figures


class JudgeServer(Server):
    """`verdicts` holds what it writes about each reply. With none, it is out of order."""

    def __init__(self, verdicts):
        super().__init__()
        self.verdicts, self.bodies = verdicts, []

    def answer(self, request):
        if request.command == "GET":
            request.reply(200, json.dumps({"data": [{"id": "strict"}]}).encode())
            return
        body = json.loads(request.rfile.read(int(request.headers["content-length"])))
        written = "OK."
        if len(body["messages"]) > 1:
            self.bodies.append(body)
            written = self.verdicts.get(json.loads(body["messages"][1]["content"])["reply"])
        content = written if isinstance(written, str) else json.dumps(written)
        completion = {"choices": [{"message": {"content": content}}]}
        request.reply(200 if written else 500, json.dumps(completion).encode())
