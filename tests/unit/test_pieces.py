"""Cutting text into pieces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.speech.pieces import MAX_PIECE, PieceSplitter, split_pieces

FUJI = "Mt. Fuji is 3,776 m high, about 2.3 miles. It last erupted in 1707. Wow"


def cut_in_chunks(chunks):
    cutter = PieceSplitter()
    return [piece for chunk in chunks for piece in cutter.feed(chunk)] + cutter.flush()


def test_one_character_at_a_time_with_the_tail_flushed():
    pieces = ["Mt. Fuji is 3,776 m high,", "about 2.3 miles.", "It last erupted in 1707.", "Wow"]
    assert cut_in_chunks(FUJI) == split_pieces(FUJI) == pieces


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
    assert split_pieces(" ".join(sentences), first_at_clause=False) == sentences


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
    pieces = split_pieces(text)
    assert cut_in_chunks(chunks) == cut_in_chunks(text) == pieces
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) <= MAX_PIECE for piece in pieces)


@pytest.mark.parametrize(
    ("written", "phrase"),
    [
        ("Bees make their honey from the ", "Bees make their honey"),
        ("When cats are happy, they ", "When cats are happy,"),
        ("Bees make their honey ", ""),
        ("Big cats hunt animals such as ", "Big cats hunt animals"),
        ("Tall green trees grow many large leaves ", "Tall green trees grow many large leaves"),
        ("Some of the oldest trees are in the ", "Some of the oldest trees"),
        ("I have put your pasta on for ten ", ""),
        ("It weighs 5 million tons ", ""),
        ("We all love Aunt Niamh and Henry ", ""),
        ("Some animals are **very good at hiding ", ""),
    ],
)
def test_a_phrase_is_taken_where_a_speaker_could_pause(written, phrase):
    cutter = PieceSplitter(first_at_clause=False)
    assert cutter.feed(written) == []
    assert cutter.take_phrase(4, anywhere_from=6) == phrase
    assert " ".join([phrase, *cutter.flush()]).split() == written.split()


@given(st.lists(st.sampled_from(["cat", "in", "the", "and", "it,", "so.", "I", "7", "\n", ""])))
@settings(derandomize=True, database=None, deadline=None)
def test_taking_phrases_loses_no_word(words):
    cutter, pieces = PieceSplitter(), []
    for character in " ".join(words):
        pieces += [*cutter.feed(character), cutter.take_phrase(3, anywhere_from=3)]
    assert " ".join([*pieces, *cutter.flush()]).split() == " ".join(words).split()
