"""A turn whose workers die, on a virtual clock."""

import pytest

from common.lang.en.phrases import PHRASES
from common.messages.brain import Think
from common.messages.stt import Transcribe
from common.messages.tts import Synthesise
from common.protocol import Done, End, Error, Piece
from common.speech.pieces import split_pieces
from services.gateway.turn.commands import StartJob
from services.gateway.turn.speaking.text import ReplyText
from tests.support.scene import Scene

ANSWER = "When the days grow short, leaves stop making food. The green fades. No. No. Red is left."


@pytest.fixture
def scene():
    scene = Scene()
    scene.answers["Why?"] = ANSWER
    return scene


def ask_aloud(scene):
    scene.tap()
    scene.say("Why?")
    scene.send(Done(turn=scene.turn))


def said(scene):
    return [(piece.kind, piece.text) for piece in scene.all(Piece)]


@pytest.mark.parametrize("stage", [Transcribe, Think, Synthesise])
def test_work_that_died_with_its_worker_is_sent_again_once_it_is_back(scene, stage):
    scene.delay_s[stage] = 1
    ask_aloud(scene)
    scene.wait(0.8)
    scene.away = {stage}
    scene.kill(stage, "worker")
    scene.wait(2)
    scene.away = set()
    assert (scene.finish().outcome, scene.end.text, scene.heard) == ("answered", ANSWER, ["Why?"])
    assert said(scene) == [("answer", piece) for piece in split_pieces(ANSWER)]


@pytest.mark.parametrize("begins_again", [False, True])
@pytest.mark.parametrize("words", range(1, len(ANSWER.split())))
def test_an_answer_cut_off_at_any_word_is_continued(scene, words, begins_again):
    scene.word_delay_s, scene.begins_again = 0.1, begins_again
    scene.type("Why?")
    scene.wait(0.1 * words + 0.04)
    scene.kill(Think, "llm")
    end = scene.finish()
    assert len(scene.requests(Think)) == 2
    # The second "No." of a model that goes on from the first cannot be told from a repeat.
    assert end.text.replace("No. No.", "No.") == ANSWER.replace("No. No.", "No.")
    assert end.text == ANSWER or not begins_again


def test_a_model_that_begins_again_in_other_words_repeats_no_clause():
    script = ReplyText(["When the days grow short,"])
    pieces = script.write("Sure! When the days grow short, leaves fall.") + script.end()
    assert pieces == ["Sure!", "leaves fall."]


@pytest.mark.parametrize("stage", [Transcribe, Think, Synthesise])
def test_a_request_that_kills_its_worker_twice_is_not_sent_a_third_time(scene, stage):
    scene.delay_s[stage] = 1
    ask_aloud(scene)
    for _ in range(2):
        scene.wait(0.8)
        scene.kill(stage, "worker")
    assert (scene.finish().outcome, scene.end.text) == ("failed", PHRASES["apology"])
    starts = [start for start in scene.all(StartJob) if isinstance(start.request, stage)]
    assert [start.after_crash for start in starts] == [False, True]
    assert "died twice" in scene.all(Error)[0].message
    assert scene.exchange("Next").outcome == "answered"


def test_one_death_each_of_the_brain_and_the_llm_is_not_two_of_either(scene):
    scene.delay_s[Think] = 1
    scene.type("Why?")
    for service in ("llm", "brain"):
        scene.wait(0.5)
        scene.kill(Think, service)
    assert scene.finish().text == ANSWER


def test_with_retries_off_a_death_loses_the_turn():
    scene = Scene(retry=False)
    scene.type("Why?")
    scene.kill(Think, "brain")
    assert scene.finish().outcome == "failed"


@pytest.mark.parametrize("stage", [Transcribe, Think, Synthesise])
def test_a_service_that_stays_away_gets_one_moment_and_then_an_apology(scene, stage):
    scene.away = {stage}
    ask_aloud(scene)
    asked = scene.now
    assert scene.finish().outcome == "failed"
    assert said(scene) == [("filler", PHRASES["one_moment"]), ("answer", PHRASES["apology"])]
    assert scene.when(Piece, kind="filler") - asked == pytest.approx(5, abs=0.2)
    assert scene.when(End) - asked == pytest.approx(30, abs=0.5)
    assert "not running" in scene.all(Error)[0].message


def test_a_filler_is_no_part_of_the_answer_or_the_history(scene):
    scene.delay_s[Think] = 7
    end = scene.exchange("Why?")
    assert (said(scene)[0][0], end.text) == ("filler", ANSWER)
    assert end.timings["first_audio_ms"] > 7000
    scene.exchange("Next")
    assert scene.history == [("Why?", ANSWER)]


def test_a_long_wait_inside_an_answer_gets_one_moment_too(scene):
    scene.type("Why?")
    scene.wait(0.3)
    scene.away = {Think}
    scene.kill(Think, "brain")
    scene.wait(12)
    scene.away = set()
    assert scene.finish().text == ANSWER
    assert [kind for kind, _ in said(scene)][:4] == ["answer", "answer", "filler", "answer"]


def test_a_caption_that_died_is_not_sent_again(scene):
    scene.delay_s[Transcribe] = 5
    scene.tap()
    scene.say("Why do the leaves")
    scene.kill(Transcribe, "stt")
    scene.say("change")
    assert not any(start.after_crash for start in scene.all(StartJob))
    assert scene.all(Error) == []


def test_a_vad_that_comes_and_goes_costs_no_words_and_no_time(scene):
    scene.tap()
    for word in ("Why", "do", "leaves", "fall?"):
        scene.vad_away = not scene.vad_away
        scene.say(word)
    last_word = scene.now
    scene.pause(1)
    assert scene.heard == ["Why do leaves fall?"]
    assert scene.when(StartJob, request=scene.requests(Think)[0]) - last_word < 0.6


def test_a_vad_that_stays_away_does_not_delay_the_close(scene):
    scene.vad_away = True
    scene.tap()
    scene.say("Why do leaves fall?")
    last_word = scene.now
    scene.pause(1)
    assert scene.when(StartJob, request=scene.requests(Think)[0]) - last_word < 0.55
