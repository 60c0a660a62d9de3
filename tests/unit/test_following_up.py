"""Listening again after an answer, on a virtual clock."""

import pytest

from common.messages.brain import Think
from common.protocol import Cancel, Heard, Played
from services.gateway.turn.events import Notification
from tests.support.room_scene import RoomScene
from tests.support.scene import COUGH


def answered(answer="It is made of rock.", mode="wake", **options):
    scene = RoomScene(mode, **options)
    scene.answers["The moon?"] = answer
    scene.exchange("The moon?")
    return scene


def test_the_next_question_needs_no_wake_word():
    scene = answered()
    scene.pause(3)
    scene.say("And how big is it?")
    scene.finish()
    assert scene.heard[1:] == ["And how big is it?"]
    assert scene.history == [("The moon?", "It is made of rock.")]
    assert scene.causes == ["follow_up"] * 2


@pytest.mark.parametrize(
    ("said", "within_s"),
    [("", 5.5), (COUGH, 5.5), ("Hmm.", 5.5), ("Thanks!", 2), ("OK, that's all.", 3), ("No.", 2)],
)
def test_it_closes_quietly(said, within_s):
    scene = answered()
    began = scene.now
    scene.pause(1)
    scene.say(said)
    end = scene.finish()
    assert (end.outcome, end.samples) == ("unheard", 0)
    assert scene.now - began < within_s
    assert [heard.text for heard in scene.all(Heard)] == ["The moon?"]
    assert not any(think.text == said and not think.held for think in scene.requests(Think))
    scene.say("What time is it?")
    scene.pause(2)
    assert (scene.causes, scene.heard) == (["follow_up"], ["The moon?"])


@pytest.mark.parametrize("said", ["Okay.", "No thanks.", "Rice.", "Thanks, and the pasta?"])
def test_after_its_own_question_it_listens_even_with_follow_ups_off(said):
    scene = answered("Which one, pasta or rice?", follow_up=False)
    scene.pause(0.7)
    scene.say(said)
    scene.finish()
    scene.pause(1)
    assert (scene.heard[1:], scene.causes) == ([said], ["follow_up"])


@pytest.mark.parametrize(
    ("mode", "switches", "causes"),
    [
        ("tap", {}, []),
        ("tap", {"follow_up": True}, ["follow_up"]),
        ("wake", {"follow_up": False}, []),
        ("wake", {"settings": {"follow_up": False}}, []),
    ],
)
def test_it_is_a_switch_of_its_own(mode, switches, causes):
    assert answered(mode=mode, **switches).causes == causes


def test_there_is_none_after_a_stop_an_announcement_or_a_reply_cut_short():
    scene = RoomScene()
    scene.action = "timer.stop"
    scene.exchange("Stop")
    scene.pause(2)
    scene.send(Notification("1", "announcement", "Who wants dinner?"))
    scene.finish()
    scene.action = None
    scene.type("Hello")
    scene.until(lambda: scene.end)
    scene.playing = False
    scene.send(Played(turn=scene.turn, samples=100, final=True))
    scene.send(Cancel(turn=scene.turn))
    scene.pause(1)
    assert scene.causes == ["announcement"]


@pytest.mark.parametrize(("interrupt", "echo"), [(False, "rocket"), (True, "of rock.")])
def test_the_tail_of_its_echo_is_no_question(interrupt, echo):
    scene = answered(interrupt=interrupt)
    scene.say(echo)
    scene.pause(1)
    scene.say("Is it hot?")
    scene.finish()
    assert scene.heard[1:] == ["Is it hot?"]
    assert not any("rock" in heard.text for heard in scene.all(Heard))


def test_the_wake_word_in_a_follow_up_is_no_part_of_the_question():
    scene = answered()
    scene.pause(4)
    scene.say("Alexa")
    scene.pause(4)
    scene.say("Is it hot?")
    scene.pause(2)
    assert scene.heard[1:] == ["Is it hot?"]


def test_it_does_not_talk_with_a_television_for_ever():
    scene = answered()
    for _ in range(25):
        scene.pause(1)
        scene.say("Why?")
        scene.pause(1.5)
    assert scene.causes == ["follow_up"] * 20
