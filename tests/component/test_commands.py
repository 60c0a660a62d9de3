"""The commands that use a running home."""

import pytest


def test_a_terminal_that_is_not_utf_8_still_gets_the_text(house):
    assert house.spawn("say", "--dry-run", "Zoë", PYTHONIOENCODING="ascii").stdout == "Zo\\xeb\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["up", "--detach"], "already running"),
        (["ask"], "either TEXT or --wav"),
        (["ask", "--wav", __file__], "is not audio"),
        (["ask", "x" * 1501], "Shorten it to 1,500"),
        (["ask", "Hi", "--out", f"{__file__}/answer.wav"], "Cannot write"),
        (["logs", "nothing"], "no log for nothing"),
    ],
)
def test_a_mistake_gets_one_message_and_harms_nothing(house, arguments, cause):
    before = set(house.processes())
    assert cause in house.refusal(*arguments)
    assert set(house.processes()) == before


def test_say_can_rewrite_a_files_lines_and_make_no_sound(house, tmp_path):
    (tmp_path / "lines.txt").write_bytes("**Hi**\r\n\r\n6 * 7\r\n".encode("utf-8-sig"))
    said = house.json("say", "--dry-run", "--lines", tmp_path / "lines.txt")
    assert [line["spoken"] for line in said] == ["Hi", "six times seven"]
