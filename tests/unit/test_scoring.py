"""How the benchmarks compare a transcript with what was said."""

import pytest

from bench.words import words_and_digits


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
