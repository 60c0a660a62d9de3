"""`inglenook doctor`, on homes that are well and homes that are not."""

import json
import socket
import subprocess
import sys

from tests.support.loopback import tool_call
from tests.support.page import add_config
from tests.support.stack import Stack


def findings(stack, *arguments, **env):
    done = stack.run("doctor", "--json", *arguments, **env)
    assert "Traceback" not in done.stderr
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert bool(done.returncode) == any(one["state"] == "failed" for one in found)
    return found


def having(found, state):
    return {one["check"]: one["detail"] for one in found if one["state"] == state}


def test_a_running_home_passes_every_check_and_a_model_with_no_tools_is_named(house):
    house.llm.rounds = [["Hello."], tool_call("math_calculate", {"expression": "6*7"})]
    checks = "config python disk memory data ports models gpu certificates llm tools turn services"
    assert set(having(findings(house), "ok")) >= set(checks.split()) - {"disk", "memory"}
    assert "calls no tools" in having(findings(house), "warning")["tools"]
    assert (
        subprocess.run([sys.executable, "-m", "deploy.healthcheck"], env=house.env).returncode == 0
    )


def test_the_report_has_the_findings_but_no_secret_and_no_words(house, tmp_path):
    private = ("sk-hush", "Little Snoring", "hunter2", "Granny", "my loose tooth", house.token)
    house.json("ask", "Remember that my loose tooth is in the pot")
    add_config(
        house,
        'llm.api_key = "sk-hush"\nhome.place = "Little Snoring"\nlogs.transcripts = true',
        'mcp.Granny = {url = "http://me:hunter2@127.0.0.1:9", token = "sk-hush", allow = ["*"]}',
    )
    house.llm.refuse = lambda _: "no key such as sk-hush, for my loose tooth"
    found = findings(house, "--report", file := tmp_path / "report.json")
    assert "Check llm.url" in having(found, "failed")["llm"]
    report = file.read_text()
    assert [one["state"] for one in json.loads(report)["findings"]] == [o["state"] for o in found]
    assert json.loads(report)["settings"]["logs.transcripts"] is True
    assert [one for one in (*private, str(house.home.data)) if one in report] == []
    assert "already there" in house.refusal("doctor", "--report", file)
    house.llm.reset()
    house.json("ask", "Forget where my loose tooth is")


def test_a_home_that_is_down_is_started_for_its_turn_and_stopped_again(tmp_path, llm):
    with Stack(tmp_path) as stack:
        stack.script(llm)
        assert "turn" in having(findings(stack), "ok")
        assert stack.processes() == []
        assert stack.outside.requests == []
        health = subprocess.run([sys.executable, "-m", "deploy.healthcheck"], env=stack.env)
        assert health.returncode == 1


def test_each_failure_comes_with_its_fix(tmp_path):
    with Stack(tmp_path) as stack, socket.create_server(("127.0.0.1", 0)) as taken:
        (tmp_path / "own.pem").write_text("not a certificate")
        stack.home.data.mkdir()
        (stack.home.data / "brain.db").write_text("not a database" * 100)
        stack.configure('gateway.certificate = "own.pem"\nstt.python = "gone"')
        port, empty = str(taken.getsockname()[1]), str(tmp_path / "models")
        found = findings(stack, INGLENOOK_GATEWAY__HTTP_PORT=port, INGLENOOK_MODELS=empty)
        fixes = {
            "python": "Correct that key",
            "data": "inglenook restore",
            "ports": "gateway.http_port",
            "models": "inglenook models pull",
            "certificates": "gateway.certificate",
        }
        failed = having(found, "failed")
        assert {check: fix in failed[check] for check, fix in fixes.items()} == dict.fromkeys(
            failed, True
        )
        assert "turn" in having(found, "skipped")

        stack.configure('llm.url = "ftp://me:hunter2@x"')
        assert "llm.url" in having(findings(stack, "--report", tmp_path / "r"), "failed")["config"]
        assert "hunter2" not in (tmp_path / "r").read_text()
        assert stack.outside.requests == []
