"""From the tap to the transcript, on a virtual clock."""

import pytest

from common.messages import Priority
from common.messages.brain import Think
from common.messages.stt import Transcribe
from common.protocol import Cancel, Done, Heard, State
from services.gateway.turn.commands import ScoreAudio
from services.gateway.turn.events import MicAudio
from services.gateway.turn.listening import endpointing
from tests.support.scene import COUGH, Scene


@pytest.fixture
def scene():
    scene = Scene()
    scene.tap()
    return scene


def wait_after(scene, words):
    """The seconds from the last word to the close of the turn."""
    scene.say(words)
    stopped = scene.now
    scene.pause(3)
    return scene.when(State, state="thinking") - stopped


def test_a_spoken_question_goes_through_every_state(scene):
    scene.say("Why do cats purr?")
    scene.pause(1)
    assert scene.finish().outcome == "answered"
    assert scene.heard == ["Why do cats purr?"]
    states = [frame.state for frame in scene.all(State)]
    assert states == ["listening", "thinking", "speaking", "idle"]


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("Why do cats purr?", 0.3),
        ("Stop.", 0.3),
        ("What is 7 times 8?", 0.45),
        ("Tell me about sharks.", 0.45),
        ("We went out. Tell me about lions.", 0.45),
        ("Hello there.", 0.9),
        ("We went to a zoo today.", 1.5),
        ("What is seven plus?", 1.5),
        ("Yes.", 0.45),
        ("Why?", 0.45),
        ("Seven.", 0.45),
        ("Timer for one hour", 0.9),
        ("Add milk and eggs.", 0.9),
        ("Why do, um", 1.5),
    ],
)
def test_the_wait_depends_on_the_words(scene, words, seconds):
    assert seconds <= wait_after(scene, words) <= seconds + 0.1
    assert scene.heard == [words]


@pytest.mark.parametrize("words", ["What are clouds made of?", "Tell me about vitamin A."])
def test_a_whole_question_is_not_taken_for_an_unfinished_one(words):
    assert endpointing.wait_ms(words, 450) <= 450


def test_the_usual_wait_can_be_set():
    scene = Scene(usual_wait_ms=800)
    scene.tap()
    assert 0.8 <= wait_after(scene, "Hello.") <= 0.9


@pytest.mark.parametrize(
    ("first", "pause", "rest"),
    [("Why do, um", 1.2, "cats purr?"), ("Timer for one hour", 0.7, "and ten minutes")],
)
def test_speech_that_resumes_joins_the_turn(scene, first, pause, rest):
    scene.say(first)
    scene.pause(pause)
    scene.say(rest)
    scene.pause(2)
    assert scene.heard == [scene.requests(Think)[-1].text] == [f"{first} {rest}"]
    assert all(think.held for think in scene.requests(Think))
    assert scene.finish().text == "All right."


def test_transcription_runs_during_the_wait_and_only_once(scene):
    scene.delay_s[Transcribe] = 0.2
    assert wait_after(scene, "Hello.") < 0.55
    assert len(scene.requests(Transcribe)) == 1


def test_done_on_the_last_syllable_keeps_it(scene):
    scene.say("twenty five")
    scene.send(Done(turn=1))
    scene.finish()
    assert scene.heard == ["twenty five"]


def test_cancel_transcribes_and_answers_nothing(scene):
    scene.say("Why do")
    scene.send(Cancel(turn=1))
    scene.say("cats purr?")
    scene.pause(3)
    assert scene.end.outcome == "cancelled"
    assert scene.requests(Transcribe) == scene.requests(Think) == scene.all(Heard) == []


def test_silence_is_unheard_and_calls_no_model(scene):
    scene.pause(9)
    assert scene.end.outcome == "unheard"
    assert scene.requests(Transcribe) == scene.requests(Think) == []


def test_noise_is_unheard_and_leaves_no_history(scene):
    scene.say(COUGH)
    scene.pause(9)
    assert scene.end.outcome == "unheard"
    assert scene.requests(Think) == []
    scene.exchange("Hello")
    assert scene.history == []


def test_a_cough_before_the_question_does_not_end_the_turn(scene):
    scene.say(COUGH)
    scene.pause(3)
    scene.say("Why?")
    scene.pause(1)
    assert scene.heard == ["Why?"]


def test_audio_that_stops_in_mid_speech_closes_on_a_deadline(scene):
    scene.say("Why do cats")
    scene.wait(2.3)
    assert scene.heard == ["Why do cats"]


def test_a_tap_with_no_audio_at_all_ends(scene):
    scene.wait(8.1)
    assert scene.end.outcome == "unheard"


def test_with_no_scores_the_energy_ends_the_turn_and_speech_is_not_silence(scene):
    scene.vad_away = True
    scene.pause(0.2)
    assert wait_after(scene, "Why do cats purr all day long?") < 1
    assert scene.heard == ["Why do cats purr all day long?"]


def test_each_utterance_has_its_own_vad_stream(scene):
    scene.pause(0.04)
    scene.tap()
    scene.pause(0.04)
    first, second = scene.all(ScoreAudio)
    assert first.stream != second.stream
    assert first.offset == second.offset == 0


def test_audio_outside_a_turn_is_dropped():
    scene = Scene()
    scene.send(MicAudio(bytes(4096)))
    assert scene.all(ScoreAudio) == []


def test_captions_grow_while_the_person_speaks(scene):
    scene.say("one two three four five six seven eight nine ten")
    captions = [heard.text for heard in scene.all(Heard)]
    assert len(captions) == 3
    assert all(later.startswith(captions[0]) and later != captions[0] for later in captions[1:])
    assert {request.priority for request in scene.requests(Transcribe)} == {Priority.BACKGROUND}


def test_a_slow_caption_is_dropped_for_the_final_transcript(scene):
    scene.delay_s[Transcribe] = 20
    scene.say("Count one two three four")
    scene.delay_s[Transcribe] = 0.1
    assert wait_after(scene, "five.") < 0.55
    assert [request.mode for request in scene.abandoned()] == ["caption"]


def test_unbroken_speech_is_transcribed_in_parts_and_closed_at_a_minute(scene):
    words = [f"w{number}" for number in range(220)]
    scene.say(" ".join(words))
    assert scene.heard == [" ".join(words[:200])]
    assert max(len(request.pcm) for request in scene.requests(Transcribe)) < 25 * 32_000


def test_a_failed_transcription_is_apologised_for(scene):
    scene.broken = {Transcribe}
    scene.say("Hello.")
    scene.pause(1)
    end = scene.finish()
    assert (end.outcome, end.text) == (
        "failed",
        "Sorry, something went wrong. Please ask me again.",
    )
