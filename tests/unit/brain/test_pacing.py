"""How a reply is cut, by how quickly the model writes."""

import pytest

from common.speech.pieces import PieceSplitter
from services.brain.guards.pacing import Pacer

TEXT = (
    "Bees make their honey from the sweet nectar of many different flowers in the warm summer. "
    "They carry it home to the hive, and fan it with their wings until it is thick and golden."
)


def pieces_at(words_a_second):
    """Each piece, and the second at which it was let through."""
    now, splitter, pieces = 0.0, PieceSplitter(first_at_clause=False), []
    pacer = Pacer(clock=lambda: now)
    for word in TEXT.split():
        now += 1 / words_a_second
        for piece in splitter.feed(f" {word}") or filter(None, [pacer.phrase_due(splitter)]):
            pacer.note_said(piece)
            pieces.append((piece, now))
    return pieces + [(piece, now) for piece in splitter.flush()]


def test_a_quick_model_is_cut_once_and_then_at_its_sentences():
    first, rest, second = (piece for piece, _ in pieces_at(50))
    assert (first, f"{first} {rest} {second}") == ("Bees make their honey", TEXT)


@pytest.mark.parametrize("words_a_second", [3.5, 4, 6])
def test_a_slow_models_next_piece_comes_before_the_last_is_over(words_a_second):
    pieces = pieces_at(words_a_second)
    over_at = pieces[0][1]
    for piece, at in pieces:
        assert at <= over_at, piece
        over_at += len(piece) / 19 + (0.5 if piece.endswith(".") else 0.3)
    assert " ".join(piece for piece, _ in pieces) == TEXT
