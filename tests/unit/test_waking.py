"""The wake word, on a virtual clock."""

import numpy as np
import pytest

from common.audio import MIC_RATE
from common.messages.brain import Think
from common.messages.stt import Transcribe
from common.messages.vad import RoomFrame
from common.protocol import Begin, Done, Heard, Mic, Ready
from services.gateway.turn import events
from services.gateway.turn.commands import SaveSnapshot
from services.gateway.turn.handsfree.arbiter import DeviceArbiter, strength_of
from tests.support.room_scene import SETTINGS, RoomScene
from tests.support.scene import STEP_S


def asked(scene):
    scene.pause(2)
    return scene.heard


@pytest.mark.parametrize("gap_s", [0, 0.1, 0.5, 4])
def test_the_question_follows_the_word_at_once_or_after_a_pause(gap_s):
    scene = RoomScene(follow_up=False)
    scene.say("so anyway Alexa,")
    scene.pause(gap_s)
    scene.say("Who is Alex Turner?")
    assert asked(scene) == ["Who is Alex Turner?"]
    assert scene.causes == ["wake"]
    assert not any("Alexa" in heard.text for heard in scene.all(Heard))


def test_a_question_is_kept_when_the_transcript_stops_at_the_name():
    scene = RoomScene(follow_up=False)
    whole = scene._transcribe
    scene._transcribe = lambda pcm: "Alexa." if "Alexa" in whole(pcm) else whole(pcm)
    scene.say("Alexa Why is snow cold?")
    assert asked(scene) == ["Why is snow cold?"]


def test_speech_with_no_wake_word_is_never_transcribed():
    scene = RoomScene()
    scene.say("What time is it?")
    assert asked(scene) == scene.requests(Transcribe) == scene.causes == []


def test_the_word_alone_ends_unheard():
    scene = RoomScene()
    scene.say("Alexa")
    scene.until(lambda: scene.causes)
    assert scene.finish().outcome == "unheard"
    assert scene.requests(Think) == []


@pytest.mark.parametrize(
    ("word", "score", "wakes"),
    [
        ("Election", 0.99, False),
        ("Alexis", 0.99, True),
        ("Alexis", 0.5, False),
        ("Alexa", 0.5, True),
        ("Alexa", 0.05, False),
    ],
)
def test_the_transcript_must_bear_the_model_out(word, score, wakes):
    scene = RoomScene(follow_up=False)
    scene.wake_score = score
    scene.say(f"{word} what time is it?")
    assert asked(scene) == ["What time is it?"] * wakes
    assert scene.causes == ["wake"] * wakes
    assert scene.ducks[-1:] in ([], [False])


@pytest.mark.parametrize(
    ("said", "questions"),
    [
        ("Robyn, what time is it?", ["What time is it?"]),
        ("Hey Robin what time is it?", ["What time is it?"]),
        ("Robin. | What time is it?", ["What time is it?"]),
        ("I saw a robin today.", []),
        ("What time is it?", []),
    ],
)
def test_a_name_with_no_model_is_found_in_the_transcript(said, questions):
    scene = RoomScene(follow_up=False, settings={"wake_word": "Robin"})
    scene.has_model = False
    for part in said.split("|"):
        scene.say(part)
        scene.pause(3)
    assert scene.heard == questions


def test_only_seconds_of_audio_are_held_and_none_is_journalled():
    scene = RoomScene()
    scene.say("a private matter")
    scene.pause(5)
    scene.say("Alexa what time is it?")
    scene.pause(2)
    assert not any("private" in scene._transcribe(one.pcm) for one in scene.requests(Transcribe))
    assert max(len(keep.snapshot.model_dump_json()) for keep in scene.all(SaveSnapshot)) < 2000
    assert len(scene._conversation.hands_free._stream.since(0)) <= 2 * 4 * MIC_RATE
    scene.send(Mic(mode="tap"))
    assert scene._conversation.hands_free._stream.since(0) == b""


def test_in_tap_mode_nothing_is_listened_to():
    scene = RoomScene("tap")
    scene.say("Alexa what time is it?")
    assert asked(scene) == scene.all(RoomFrame) == []


@pytest.mark.parametrize("mode", ["wake", "open"])
def test_in_the_sleep_hours_only_a_tap_begins_a_turn(mode):
    scene = RoomScene(mode, follow_up=False, settings={"wake_resting": True})
    scene.say("Alexa what time is it?")
    assert asked(scene) == []
    scene.tap()
    scene.say("Alexa, is it morning?")
    assert asked(scene) == ["Is it morning?"]
    scene.send(events.Configured(SETTINGS))
    scene.say("Alexa what time is it?")
    assert asked(scene)[1:] == ["What time is it?"]


def test_a_tap_wins_over_a_wake_word_that_is_being_checked():
    scene = RoomScene(follow_up=False)
    scene.say("Alexa")
    scene.pause(0.1)
    scene.type("What time is it?")
    assert asked(scene) == ["What time is it?"]
    assert scene.causes == []


def test_done_keeps_the_audio_that_the_vad_has_not_reached():
    scene = RoomScene(follow_up=False)
    scene.say("Alexa set a timer for twenty")
    scene.vad_away = True
    scene._vocabulary.append("five")
    scene.send(events.MicAudio(np.full(4800, 4999 + len(scene._vocabulary), "<i2").tobytes()))
    scene.send(Done(turn=scene.turn))
    assert asked(scene) == ["Set a timer for twenty five"]


def test_a_question_outlives_the_vad_and_the_next_word_is_heard_when_it_is_back():
    scene = RoomScene(follow_up=False)
    scene.say("Alexa what is")
    scene.vad_away = True
    scene.say("the time?")
    scene.pause(4)
    scene.vad_away = False
    scene.say("Alexa why is snow cold?")
    assert asked(scene) == ["What is the time?", "Why is snow cold?"]


def test_the_check_waits_for_a_restarting_stt_and_loses_no_words():
    scene = RoomScene(follow_up=False)
    scene.away.add(Transcribe)
    scene.say("Alexa why is snow cold?")
    scene.pause(6)
    assert scene.ducks == [True, False]
    scene.away.clear()
    assert asked(scene) == ["Why is snow cold?"]


@pytest.mark.parametrize("crash", [False, True])
def test_a_question_that_is_lost_is_asked_for_again(crash):
    scene = RoomScene()
    scene.pause(2)
    scene.say("Alexa why is snow")
    (begin,) = scene.all(Begin)
    assert 1500 <= begin.pre_roll_ms <= 2500
    if crash:
        scene.kill_gateway()
    assert scene.resume() == Ready(session="session", next_turn=1, resend=True)
    scene.open_microphone()
    scene.tap()
    scene.say("Alexa, why is snow cold?")
    assert asked(scene) == ["Why is snow cold?"]


def test_an_answer_to_the_wake_word_outlives_the_gateway():
    scene = RoomScene(follow_up=False)
    scene.answers["Count."] = "One is first. Two is next. Three is the last of them all."
    scene.say("Alexa count.")
    scene.play(0.5)
    scene.kill_gateway()
    assert not scene.resume().resend
    scene.open_microphone()
    assert scene.finish().text == scene.answers["Count."]


def in_one_room(scenes, levels, words):
    """Each hears the words at once. The first of them is as loud as its level."""
    for word in [*words.split(), *[""] * 8]:
        for scene, level in zip(scenes, levels, strict=True):
            scene._vocabulary += [""] * (level if word == words.split()[0] else 0) + [word]
        for _ in range(round(0.3 / STEP_S)):
            for scene in scenes:
                scene._stream(4999 + len(scene._vocabulary) if word else 0, STEP_S)


@pytest.mark.parametrize("levels", [(0, 9000, 3000), (9000, 0, 3000), (0, 0, 0)])
@pytest.mark.parametrize("has_model", [True, False])
def test_only_the_device_that_heard_best_answers(levels, has_model):
    arbiter = DeviceArbiter()
    scenes = [RoomScene(arbiter=arbiter, follow_up=False) for _ in levels]
    for scene in scenes:
        scene.has_model = has_model
    in_one_room(scenes, levels, "Alexa what time is it?")
    best = levels.index(max(levels))
    assert [scene.heard for scene in scenes] == [
        ["What time is it?"] * (place == best) for place in range(3)
    ]


def test_the_next_best_answers_if_the_best_fails_its_check():
    arbiter = DeviceArbiter()
    scenes = [RoomScene(arbiter=arbiter, follow_up=False) for _ in range(2)]
    scenes[0].broken.add(Transcribe)
    in_one_room(scenes, (9000, 0), "Alexa what time is it?")
    assert [scene.heard for scene in scenes] == [[], ["What time is it?"]]


def test_a_device_that_has_been_tapped_keeps_the_question():
    arbiter = DeviceArbiter()
    scenes = [RoomScene(arbiter=arbiter, follow_up=False) for _ in range(2)]
    scenes[1].tap()
    in_one_room(scenes, (9000, 0), "Alexa what time is it?")
    assert [scene.heard for scene in scenes] == [[], ["What time is it?"]]


def test_an_open_microphone_answers_neither_the_rest_of_a_question_nor_another_device():
    arbiter = DeviceArbiter()
    near, far = scenes = [RoomScene("open", arbiter=arbiter) for _ in range(2)]
    question, answer = "Why is it that the snow is so very cold today?", "It is made of ice. " * 4
    near.answers[question] = answer
    in_one_room(scenes, (9000, 0), question)
    assert (near.heard, far.heard) == ([question], [])
    far._vocabulary += ["made", "of", "ice"]
    for step in range(200):
        near.pause(STEP_S)
        far._stream(4997 + len(far._vocabulary) + step // 15 if step < 45 else 0, STEP_S)
    assert "made of ice" in [far._transcribe(one.pcm) for one in far.requests(Transcribe)]
    assert far.causes == []


def test_a_clear_call_beats_a_louder_one_in_noise():
    def heard(voice, noise):
        levels = np.repeat([noise, voice], [512 * 90, 512 * 30])
        return strength_of(levels.astype("<i2").tobytes())

    assert heard(2000, 30) > heard(8000, 2000)
    assert heard(2000, 20) > heard(1000, 10)
