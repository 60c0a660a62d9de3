"""Speech during a reply or a ring, on a virtual clock."""

import pytest

from common.messages.brain import Think
from common.protocol import Duck
from tests.support.room_scene import RoomScene
from tests.support.scene import COUGH, WORD_S

PLANETS = "Mercury, Venus, Earth, Mars, Jupiter, Saturn, Uranus and Neptune. They all go round it."


def replying(mode="wake", answer=PLANETS, **switches):
    scene = RoomScene(mode, **{"interrupt": True, "follow_up": False} | switches)
    scene.answers["Name the planets."] = answer
    scene.type("Name the planets.")
    scene.play(2.5 * WORD_S)
    return scene


@pytest.mark.parametrize("said", ["Stop.", "What about Mars?", "No, I meant the moons of Saturn."])
def test_words_become_the_next_turn_and_history_ends_where_the_reply_did(said):
    scene = replying()
    began = scene.now
    scene.say(said)
    scene.pause(3)
    assert scene.when(Duck, on=True) - began <= 0.1
    assert (scene.causes, scene.heard[1:], scene.ducks) == (["interruption"], [said], [True, False])
    assert scene.history == [("Name the planets.", "Mercury, Venus, Earth,")]
    assert scene.requests(Think)[-1].context.interrupted


@pytest.mark.parametrize("sound", [COUGH, "Mm-hm.", "Uh-huh, yeah.", "Oh wow!", "Venus, Earth"])
def test_anything_else_lets_the_reply_go_on(sound):
    scene = replying()
    scene.say(sound)
    end = scene.finish()
    assert (end.outcome, end.text) == ("answered", PLANETS)
    assert (scene.causes, scene.ducks) == ([], [True, False])
    scene.exchange("Thanks")
    assert scene.history == [("Name the planets.", PLANETS)]


def test_a_reply_finishes_through_endless_noise_and_can_still_be_interrupted():
    scene = replying(answer=f"{PLANETS} " * 3)
    for _ in range(6):
        scene.say(COUGH)
        scene.pause(1)
    assert scene.ducks == [True, False] * 4
    scene.say("Enough now.")
    scene.pause(2)
    assert scene.heard[1:] == ["Enough now."]


def test_a_nod_over_the_end_of_its_question_answers_it():
    scene = replying(answer="Shall I clear the list?")
    scene.say("Yeah.")
    scene.pause(2)
    assert scene.heard[1:] == ["Yeah."]


@pytest.mark.parametrize(("said", "heard"), [("Elect a king.",) * 2, ("Alexa, why?", "Why?")])
def test_a_faint_likeness_to_the_wake_word_costs_no_words(said, heard):
    scene = replying()
    scene.wake_score = 0.5
    scene.say(said)
    scene.pause(2)
    assert scene.heard[1:] == [heard]


@pytest.mark.parametrize("interrupt", [False, True])
@pytest.mark.parametrize("mode", ["wake", "open"])
def test_it_does_not_answer_its_echo_when_playback_is_far_behind(mode, interrupt):
    scene = RoomScene(mode, interrupt=interrupt, follow_up=False)
    scene.answers["Hi"] = answer = "Hello, I am Alexa and I can set a timer for you."
    scene.playing = scene.obeys_ducks = False
    scene.type("Hi")
    scene.pause(3)
    scene.playing = True
    scene.pause(0.2)
    scene.say(answer)
    scene.pause(3)
    assert (scene.causes, scene.end.outcome) == ([], "answered")


@pytest.mark.parametrize("mode", ["wake", "open"])
def test_a_client_that_reports_no_playback_is_not_answered_its_own_words(mode):
    scene = RoomScene(mode, paced=False)
    scene.answers["Hi"] = answer = "Hello, I can set a timer."
    scene.type("Hi")
    scene.until(lambda: scene.end_of(1))
    scene.say(answer)
    scene.pause(1)
    scene.say("Why is snow cold?")
    scene.pause(2)
    assert scene.heard[1:] == ["Why is snow cold?"]


def test_with_interruption_off_only_the_wake_word_stops_a_reply():
    scene = replying(interrupt=False)
    scene.say("Stop it.")
    scene.pause(0.6)
    assert scene.ducks == []
    scene.say("Alexa, stop.")
    scene.pause(2)
    assert (scene.causes, scene.heard[1:]) == (["wake"], ["Stop."])


def test_an_open_microphone_takes_any_words_once_the_echo_is_over():
    scene = replying("open", interrupt=False)
    scene.finish()
    scene.say("rounded")
    scene.pause(1)
    for said in (COUGH, "Thanks.", "Why?"):
        scene.say(said)
        scene.pause(2)
    assert (scene.causes, scene.heard[1:]) == (["speech"], ["Why?"])


@pytest.mark.parametrize(
    ("said", "is_taken"),
    [
        ("Stop!", True),
        ("Snooze.", True),
        ("Shut up!", True),
        ("Stop hitting your sister.", False),
        ("Is it done?", False),
    ],
)
def test_a_ring_hears_stop_with_no_wake_word(said, is_taken):
    scene = RoomScene(follow_up=False)
    scene.say("Stop!")
    scene.pause(2)
    scene.ring()
    scene.say(said)
    scene.pause(3)
    assert scene.heard == [said] * is_taken
    assert scene.ducks == [True, False]
