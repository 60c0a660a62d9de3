"""How the benchmarks score what they hear."""

from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from bench.digits import words_and_digits
from bench.race.inglenook_system import InglenookTransport
from common.lang.en.phrases import PHRASES
from common.protocol import End, Piece, ReplyAudio


@pytest.mark.parametrize(
    ("said", "written", "compared"),
    [
        ("ENTER NINE EIGHTY NINE", "Enter 989.", "enter 9 8 9"),
        ("one oh four", "1-0-4", "1 0 4"),
        ("May twenty second nineteen sixty", "May 22nd, 1960", "may 2 2 1 9 6 0"),
        ("fifty percent for someone", "50% for someone", "5 0 percent for someone"),
    ],
)
def test_a_number_counts_the_same_however_it_is_written(said, written, compared):
    assert words_and_digits(said) == words_and_digits(written) == compared


@pytest.mark.parametrize(
    ("text", "counts"),
    [("It's noon.", True), (PHRASES["apology"], False), (PHRASES["busy"], False)],
)
async def test_an_apology_is_not_timed_as_an_answer(text, counts):
    frames = [
        Piece(turn=1, offset=0, text=text, kind="answer", voice="kokoro"),
        ReplyAudio(1, 0, b"\0\x40"),
        End(turn=1, outcome="answered", route=None, text=text, samples=1, timings={}),
    ]
    line = InglenookTransport(SimpleNamespace(receive=AsyncMock(side_effect=frames)))
    assert [not is_filler async for _, is_filler in line.answer()] == [counts]
