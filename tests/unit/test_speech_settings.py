"""What the gateway keeps and does for the brain's sake, on a virtual clock."""

import numpy as np
import pytest

from common.audio import from_pcm, level_db, to_pcm
from common.lang.en.phrases import PhraseAudio
from common.messages.brain import Answer, Delivery, Effect, Think
from common.messages.tts import Synthesise
from common.protocol import Piece, Reset, State
from services.gateway.turn import events
from services.gateway.turn.commands import StartJob
from services.gateway.turn.speaking.settings import SpeechSettings
from tests.support.room_scene import RoomScene
from tests.support.scene import Scene


def thinking():
    """A turn whose brain is the test, and the number of its job."""
    scene = Scene()
    scene.delay_s[Think] = 3.0
    scene.type("Question")
    return scene, scene.all(StartJob)[-1].job


def answer_with(**fields):
    scene, job = thinking()
    scene.send(events.AnswerChunk(job, "skill", "It is 5."))
    scene.send(events.Answered(job, Answer(route="skill", text="It is 5.", **fields)))
    scene.finish()
    return scene


def test_the_dialogue_and_the_pace_outlive_the_gateway_and_only_the_pace_a_reset():
    slower = Delivery(pace=-1)
    effects = [Effect(kind="deliver", delivery=slower)]
    scene = answer_with(dialogue={"a": 1}, effects=effects, asked_at="noon")
    (spoken,) = scene.requests(Synthesise)
    assert (spoken.text, scene.end.text, spoken.speed < 0.9) == ("It is five.", "It is 5.", True)
    scene.kill_gateway()
    scene.resume()
    scene.exchange("Next")
    think = scene.requests(Think)[-1]
    assert (think.context.dialogue, think.context.delivery) == ({"a": 1}, slower)
    assert think.history[0].asked_at == "noon"
    scene.send(Reset())
    scene.exchange("Again")
    context = scene.requests(Think)[-1].context
    assert (context.dialogue, context.delivery) == ({}, slower)


def test_a_check_is_announced_at_once_and_only_once_and_is_not_remembered():
    scene, job = thinking()
    for _ in range(2):
        scene.send(events.CheckStarted(job))
    assert [(piece.text, piece.kind) for piece in scene.all(Piece)] == [("Let me check.", "filler")]
    assert scene.finish().text == "All right."
    states = [frame.state for frame in scene.all(State)]
    assert states == ["thinking", "checking", "speaking", "idle"]
    scene.exchange("Next")
    assert scene.history == [("Question", "All right.")]


def test_a_whole_piece_is_spoken_without_waiting_for_the_next_and_needs_no_filler():
    scene, job = thinking()
    scene.send(events.AnswerChunk(job, "llm", "I'll look. ", ends_piece=True))
    scene.send(events.CheckStarted(job))
    scene.wait(0.2)
    assert [piece.text for piece in scene.all(Piece)] == ["I'll look."]


@pytest.mark.parametrize("begun_by", ["wake word", "reminder", "typing"])
def test_a_turn_uses_the_voice_that_was_chosen_just_before_it(begun_by):
    sentence = "Well you see my dear, the moon is held up by gravity."
    scene = RoomScene()
    scene.answers["Why?"] = sentence
    scene.pause(2)
    scene.chosen_backend = "omni"  # which takes no less than a sentence
    if begun_by == "wake word":
        scene.say("Alexa Why?")
    elif begun_by == "reminder":
        scene.send(events.Notification("reminder:1", "reminder", sentence))
    else:
        scene.type("Why?")
    scene.until(lambda: scene.all(Piece))
    assert scene.all(Piece)[0].text == sentence


def test_each_step_of_volume_is_heard_and_none_clips():
    noise = np.random.default_rng(0).laplace(0, 0.056, 24_000).astype(np.float32)
    sound = PhraseAudio("voice", to_pcm(noise))
    steps = [
        SpeechSettings({}, delivery=Delivery(volume=step)).at_volume(sound) for step in range(-3, 3)
    ]
    samples = [from_pcm(step.pcm) for step in steps]
    assert all(3 < rise < 4.5 for rise in np.diff([level_db(one) for one in samples]))
    assert np.abs(samples[-1]).max() < 0.99
