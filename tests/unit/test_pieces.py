"""Cutting text into pieces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.speech.pieces import MAX_PIECE, Cutter, cut

FUJI = "Mt. Fuji is 3,776 m high, about 2.3 miles. It last erupted in 1707. Wow"


def cut_in_chunks(chunks):
    cutter = Cutter()
    return [piece for chunk in chunks for piece in cutter.feed(chunk)] + cutter.flush()


def test_one_character_at_a_time_with_the_tail_flushed():
    pieces = ["Mt. Fuji is 3,776 m high,", "about 2.3 miles.", "It last erupted in 1707.", "Wow"]
    assert cut_in_chunks(FUJI) == cut(FUJI) == pieces


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met Mrs. Park.", "They had tea."],
        ["J. R. R. Tolkien wrote it.", "Read it!"],
        ["He joined the U.S. Navy.", "Then he left the U.S.", "It was sad."],
        ['She said "Go away!"', "He went."],
        ["It is No. 5 on the list.", "No.", "It is not."],
        ["He is 5 ft. 6 in. tall.", "Wait . . . no."],
        ["It is a gas.[1]", "It burns."],
        ["Rome began in 753 B.C.", "Augustus came later."],
        ["Really?!", "Yes… and no."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert cut(" ".join(sentences), first_at_clause=False) == sentences


FRAGMENTS = [
    "Dr.",
    "U.S.",
    "The",
    "cat",
    "3.",
    "[1]",
    "B.C.",
    "5",
    ",",
    ".",
    "!",
    '"',
    " ",
    " ",
    "\n",
    "x" * 90,
]


@settings(deadline=None, derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=60))
def test_any_chunking_gives_the_same_pieces_and_loses_nothing(chunks):
    text = "".join(chunks)
    pieces = cut(text)
    assert cut_in_chunks(chunks) == cut_in_chunks(text) == pieces
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) <= MAX_PIECE for piece in pieces)
