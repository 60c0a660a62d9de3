"""When a turn's emotion and cards reach the page, and when a device's settings do."""

import pytest

from common.cards import SpellingCard
from common.protocol import Heard, Show, Sync
from services.gateway.turn.events import Configured
from tests.support.scene import Scene

CARDS = [SpellingCard(word="cat")]


@pytest.fixture
def scene():
    scene = Scene()
    scene.emotion, scene.cards = "happy", CARDS
    return scene


def test_nothing_is_shown_for_a_question_that_turns_out_to_go_on(scene):
    scene.tap()
    scene.say("spell cat")
    scene.pause(0.4)
    scene.emotion, scene.cards = None, []
    scene.say("and dog?")
    scene.pause(2)
    assert (scene.finish().outcome, scene.all(Show)) == ("answered", [])


def test_a_card_is_shown_again_after_the_gateway_dies(scene):
    scene.answers["Spell cat"] = "C. A. T. That is how cat is spelled."
    scene.type("Spell cat")
    scene.wait(1)
    scene.kill_gateway()
    scene.given.clear()
    scene.resume()
    scene.finish()
    assert scene.all(Show)[-1] == Show(turn=1, emotion="happy", cards=CARDS)


def test_a_devices_own_wait_ends_its_question(scene):
    scene.send(Configured({"end_of_speech_ms": 900}))
    assert scene.all(Sync)[-1].settings == {"end_of_speech_ms": 900}
    scene.tap()
    scene.say("spell cat")
    spoke_at = scene.now
    scene.pause(2)
    assert scene.when(Heard, final=True) - spoke_at == pytest.approx(0.9, abs=0.06)
