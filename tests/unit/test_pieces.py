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


def cut_eagerly(chunks):
    cutter = Cutter(eager=True)
    return [piece for chunk in chunks for piece in cutter.feed(chunk)] + cutter.flush()


@pytest.mark.parametrize(
    "pieces",
    [
        ["Bees make their honey", "from the nectar of many different flowers."],
        ["Bees make honey from nectar."],
        ["Sure!", "Owls can see well", "in the dark of the night."],
        ["I have set your timer for the pasta that is cooking."],
        ["It grows from 5 feet to 9 feet in a good year."],
        ["Some animals are **very** good at hiding in the sand."],
        ["Big cats hunt animals such as deer", "and also wild pigs."],
    ],
)
def test_an_eager_cutter_takes_breath_only_in_a_long_run_of_plain_words(pieces):
    text = " ".join(pieces)
    assert cut_eagerly([text]) == cut_eagerly(text) == pieces


def test_an_eager_cutter_goes_back_to_whole_sentences():
    later = "Later ones are left whole, and that is better for their tune."
    text = f"One two three four five six seven. One two three four five six seven. {later}"
    assert cut_eagerly(text)[-1] == later


@given(st.lists(st.sampled_from(["cat", "in", "the", "and", "it,", "so.", "I", "7", "\n", ""])))
@settings(derandomize=True, database=None, deadline=None)
def test_eager_pieces_do_not_depend_on_how_the_text_arrives(words):
    text = " ".join(words)
    assert cut_eagerly(text) == cut_eagerly([text])
    assert " ".join(cut_eagerly(text)).split() == text.split()
