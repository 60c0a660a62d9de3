"""The answer is begun during the wait, and nothing comes of it unless the turn closes."""

import pytest

from common.messages.brain import Prime, Think
from common.messages.tts import Synthesise
from common.protocol import Cancel, Done, Error, Piece, State
from services.gateway.turn.commands import ReleaseJob, SaveSnapshot
from tests.support.scene import Scene

SLOW_TO_CLOSE = "Timer for one hour"


@pytest.fixture
def scene():
    scene = Scene()
    scene.answers = {SLOW_TO_CLOSE: "An hour it is."}
    scene.tap()
    return scene


def test_the_first_piece_is_ready_at_the_close_and_not_heard_before_it(scene):
    scene.say(SLOW_TO_CLOSE)
    scene.pause(0.8)
    assert [one.text for one in scene.requests(Synthesise)] == ["An hour it is."]
    assert scene.all(Piece) == scene.heard == []
    assert all(kept.snapshot.turn is None for kept in scene.all(SaveSnapshot))
    scene.pause(0.3)
    assert scene.when(Piece) == scene.when(State, state="thinking")
    assert scene.finish().text == "An hour it is."
    assert len(scene.requests(Think)) == len(scene.requests(Synthesise)) == 1


def test_timings_count_from_the_last_word(scene):
    scene.say("Why")
    scene.pause(0.2)
    scene.say(SLOW_TO_CLOSE)
    scene.pause(2)
    timings = scene.finish().timings
    stages = ["paused", "heard", "first_text", "first_voice", "closed", "first_audio", "end"]
    assert list(timings) == [f"{stage}_ms" for stage in stages]
    assert 90 < timings["paused_ms"] < 150
    assert 900 <= timings["closed_ms"] == timings["first_audio_ms"] < 1000


def test_a_slow_guess_is_released_only_after_its_question_is_journalled(scene):
    scene.delay_s[Think] = 2
    scene.say(SLOW_TO_CLOSE)
    scene.pause(1.1)
    given = [command for _, command in scene.given]
    before = given[: given.index(*scene.all(ReleaseJob))]
    assert [one for one in before if isinstance(one, SaveSnapshot)][-1].snapshot.turn.question
    scene.kill(Think, "brain")
    assert scene.finish().text == "An hour it is."
    assert [think.held for think in scene.requests(Think)] == [True, False]


def test_speech_that_resumes_stops_the_guess(scene):
    scene.delay_s[Think] = 2
    scene.say(SLOW_TO_CLOSE)
    scene.pause(0.6)
    scene.say("and")
    assert [type(one) for one in scene.abandoned()].count(Think) == 1
    assert scene.all(ReleaseJob) == []


@pytest.mark.parametrize("ending", ["speech", "cancel"])
def test_a_guess_that_is_dropped_has_no_effect(ending):
    scene = Scene(usual_wait_ms=900)
    scene.exchange("Cats?")
    scene.tap()
    scene.say("start over")
    scene.pause(0.6)
    assert scene.requests(Think)[-1].text == "start over"
    if ending == "cancel":
        scene.send(Cancel(turn=2))
    scene.say("again please")
    scene.pause(3)
    scene.exchange("Dogs?")
    assert scene.history[0] == ("Cats?", "All right.")


def test_an_effect_applies_once_the_turn_closes():
    scene = Scene(usual_wait_ms=900)
    scene.exchange("Cats?")
    scene.tap()
    scene.say("start over")
    scene.pause(0.6)
    scene.send(Done(turn=2))
    assert scene.finish().text == "All right."
    scene.exchange("Dogs?")
    assert scene.history == []


@pytest.mark.parametrize("kind", [Think, Synthesise])
def test_a_guess_that_fails_is_asked_afresh_with_no_complaint(scene, kind):
    scene.broken.add(kind)
    scene.say(SLOW_TO_CLOSE)
    scene.pause(0.7)
    scene.broken.clear()
    assert len(scene.requests(kind)) == 1
    scene.pause(0.5)
    assert (scene.finish().text, scene.all(Error)) == ("An hour it is.", [])


def test_a_statement_that_a_skill_takes_closes_at_the_usual_time(scene):
    scene.route = "math"
    scene.say("Half of ninety six.")
    scene.pause(0.56)
    assert scene.heard == ["Half of ninety six."]


def test_a_tap_has_the_model_read_the_history(scene):
    scene.exchange("Cats?")
    scene.tap()
    assert [one.question for one in scene.all(Prime)[-1].history] == ["Cats?"]


def test_the_model_reads_an_answer_once_it_has_been_played_and_before_any_tap(scene):
    end = scene.exchange("Cats?")
    scene.wait(5)
    _at_the_first_tap, primed = scene.all(Prime)
    assert [(one.question, one.answer) for one in primed.history] == [("Cats?", end.text)]
