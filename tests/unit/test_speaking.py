"""From the question to the last sample, on a virtual clock."""

import pytest

from common.audio import VOICE_RATE
from common.lang.en.phrases import PHRASES
from common.messages import Priority
from common.messages.brain import Think
from common.messages.stt import Transcribe
from common.messages.tts import Synthesise
from common.protocol import Ask, Cancel, Done, End, Error, Piece, PieceEnd, Played, ReplyAudio
from services.gateway.turn.commands import DropUnsentAudio
from tests.support.scene import Scene

STORY = " ".join(f"This is sentence {number} of a very long story." for number in range(1, 9))


@pytest.fixture
def scene():
    scene = Scene()
    scene.answers = {"Story": STORY, "Time": "It's noon."}
    return scene


def test_speech_starts_while_the_answer_is_still_being_written(scene):
    scene.word_delay_s = 0.1
    scene.type("Story")
    asked = scene.now
    assert scene.finish().text == STORY
    assert scene.when(ReplyAudio) - asked < 1.3


def test_pieces_and_audio_account_for_every_sample(scene):
    end = scene.exchange("Story")
    position = 0
    for frame in scene.all((Piece, ReplyAudio, PieceEnd)):
        assert frame.offset == position
        position += len(frame.pcm) // 2 if isinstance(frame, ReplyAudio) else 0
    assert position == end.samples > 0
    assert scene.all((ReplyAudio, End))[-1] == end


def test_only_the_first_piece_is_urgent(scene):
    scene.exchange("Story")
    priorities = [request.priority for request in scene.requests(Synthesise)]
    assert priorities == [Priority.URGENT] + [Priority.NORMAL] * 7


def test_sound_is_sent_only_as_playback_needs_it(scene):
    scene.playing = False
    scene.type("Story")
    scene.wait(5)
    assert [piece.offset < 3 * VOICE_RATE for piece in scene.all(Piece)] == [True, True]
    assert len(scene.requests(Synthesise)) == 3


def test_a_slow_voice_leaves_no_gap_before_a_long_sentence(scene):
    scene.voice_s_per_word = 0.2
    scene.answers["Long"] = " ".join(["This " + "word " * 20 + "ends."] * 4)
    assert scene.exchange("Long").outcome == "answered"
    assert scene.gaps_s == 0


def test_a_client_with_no_playback_is_not_paced():
    scene = Scene(paced=False)
    scene.answers["Story"] = STORY
    end = scene.exchange("Story")
    assert end.text == STORY
    assert end.timings["end_ms"] < 2000


def test_playback_that_stalls_cancels_the_turn(scene):
    scene.playing = False
    assert scene.exchange("Story").outcome == "cancelled"
    assert scene.when(End) - scene.when(ReplyAudio) == pytest.approx(10, abs=0.1)


@pytest.mark.parametrize("stage", [Transcribe, Think, Synthesise])
@pytest.mark.parametrize("by_cancel", [True, False])
def test_stopping_in_any_stage_leaves_only_the_next_answer(scene, stage, by_cancel):
    scene.delay_s[stage] = 3
    scene.tap()
    scene.say("Story")
    scene.send(Done(turn=1))
    scene.wait(1)
    scene.delay_s[stage] = 0.1
    if by_cancel:
        scene.send(Cancel(turn=1))
    end = scene.exchange("Time")
    scene.wait(5)
    assert stage in map(type, scene.abandoned())
    assert [piece.text for piece in scene.all(Piece)] == ["It's noon."]
    assert [frame.outcome for frame in scene.all(End)] == ["cancelled", "answered"]
    assert end.timings["first_audio_ms"] < 400


def test_a_tap_during_the_answer_stops_its_sound(scene):
    scene.type("Story")
    scene.wait(2)
    scene.tap()
    sent = len(scene.all(ReplyAudio))
    scene.wait(5)
    assert len(scene.all(ReplyAudio)) == sent
    assert scene.all(DropUnsentAudio) == [DropUnsentAudio(1)]


def test_markup_is_neither_shown_nor_spoken(scene):
    scene.answers["Hi"] = "That is **very** nice. 🎉"
    assert scene.exchange("Hi").text == "That is very nice."
    assert [request.text for request in scene.requests(Synthesise)] == ["That is very nice."]


def test_a_silent_brain_is_given_up_on_aloud(scene):
    scene.delay_s[Think] = 1000
    end = scene.exchange("Time")
    assert end.outcome == "failed"
    assert end.text.startswith("Sorry")
    assert "30 s" in scene.all(Error)[0].message


def test_with_no_voice_the_turn_fails_and_says_why(scene):
    scene.broken = {Synthesise}
    end = scene.exchange("Time")
    assert (end.outcome, end.text) == ("failed", PHRASES["apology"])
    assert [error.message for error in scene.all(Error)] == ["It broke."]


@pytest.mark.parametrize(
    "frame", [Ask(turn=1, text="Again"), Done(turn=2), Cancel(turn=9), Played(turn=2, samples=1)]
)
def test_a_frame_out_of_order_is_refused_and_the_turn_goes_on(scene, frame):
    scene.type("Time")
    scene.send(frame)
    assert scene.finish().text == "It's noon."
    assert [error.code for error in scene.all(Error)] == ["out_of_order"]
