"""A piece that is sent while its voice is still making it."""

import pytest

from common.audio import VOICE_RATE
from common.lang.en.phrases import PHRASES
from common.messages.tts import Synthesise
from common.protocol import Cancel, Piece, PieceEnd, ReplyAudio
from tests.support.scene import WORD_S, Scene

ANSWER = "One two three four five six seven eight nine ten."
WORD = round(WORD_S * VOICE_RATE)


@pytest.fixture
def scene():
    """Three words of the only piece have been sent."""
    scene = Scene()
    scene.answers, scene.streams, scene.voice_s_per_word = {"Count": ANSWER}, True, 0.2
    scene.type("Count")
    while sent(scene) < 3 * WORD:
        scene.wait(0.02)
    assert scene.all(PieceEnd) == []
    return scene


def sent(scene):
    return sum(len(frame.pcm) for frame in scene.all(ReplyAudio)) // 2


def has_no_hole(scene):
    frames = scene.all(ReplyAudio)
    ends = [frame.offset + len(frame.pcm) // 2 for frame in frames]
    return [frame.offset for frame in frames] == [0, *ends[:-1]]


def test_it_plays_with_no_gap_as_one_piece(scene):
    end = scene.finish()
    assert (end.text, end.samples, scene.gaps_s) == (ANSWER, 10 * WORD, 0)
    assert (len(scene.all(Piece)), has_no_hole(scene)) == (1, True)


def test_the_next_voice_says_it_again_within_the_same_piece(scene):
    scene.voice = "spare"
    scene.kill(Synthesise, "voice")
    end = scene.finish()
    assert (end.outcome, end.text, end.samples) == ("answered", ANSWER, 13 * WORD)
    assert (len(scene.all(Piece)), has_no_hole(scene)) == (1, True)


def test_with_no_voice_left_it_is_closed_before_the_apology(scene):
    scene.broken.add(Synthesise)
    scene.kill(Synthesise, "voice")
    assert scene.finish().outcome == "failed"
    assert [piece.text for piece in scene.all(Piece)] == [ANSWER, PHRASES["apology"]]
    assert scene.all(PieceEnd)[0].offset == scene.all(Piece)[1].offset == 3 * WORD


def test_no_filler_breaks_into_it(scene):
    scene.away.add(Synthesise)
    scene.kill(Synthesise, "voice")
    scene.wait(8)
    scene.away.clear()
    assert scene.finish().text == ANSWER
    assert len(scene.all(Piece)) == 1


@pytest.mark.parametrize("gateway_dies", [False, True])
def test_a_client_that_resumes_gets_it_from_its_start(scene, gateway_dies):
    if gateway_dies:
        scene.kill_gateway()
    scene.resume()
    end = scene.finish()
    assert (end.text, end.samples) == (ANSWER, 10 * WORD)
    assert [piece.offset for piece in scene.all(Piece)] == [0, 0]
    assert [one.offset for one in scene.all(PieceEnd)] == [10 * WORD]


def test_history_has_only_the_words_that_were_reached(scene):
    scene.send(Cancel(turn=1))
    scene.exchange("And?")
    assert scene.history == [("Count", "One two")]


def test_the_voice_is_told_how_much_is_in_hand():
    scene = Scene()
    scene.answers = {"List": "Red and green too, or else blue and some pink"}
    scene.exchange("List")
    first, last = scene.requests(Synthesise)
    assert (first.text, first.lead_s) == ("Red and green too,", 0)
    assert last.lead_s == pytest.approx(4 * WORD_S)
