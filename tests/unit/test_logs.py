"""`inglenook logs`, on files as the services leave them."""

import json

from tests.support.cli import call_cli


def entry(second, service, message):
    time = f"2027-03-01T18:00:0{second}"
    return json.dumps({"time": time, "service": service, "level": "info", "message": message})


def test_services_are_merged_by_time_and_plain_output_stays_after_its_line(home):
    assert "no logs" in call_cli(["logs"], home.as_env()).stderr
    home.logs.mkdir()
    native = b"ggml: \xff\x1b[2J\n"
    (home.logs / "llm.log").write_bytes(f"{entry(2, 'llm', 'two')}\n".encode() + native)
    lines = [entry(1, "stt", "one"), entry(3, "stt", "three"), '{"time": "not yet who']
    (home.logs / "stt.log").write_text("\n".join(lines))
    shown = call_cli(["logs"], home.as_env()).stdout.splitlines()
    assert [line.split(" ", 1)[1] for line in shown] == [
        "stt info one",
        "llm info two",
        "llm output ggml: \ufffd [2J",
        "stt info three",
    ]
