"""An open microphone under random speech, taps, settings and faults."""

import random
from collections import Counter

import pytest

from common.messages.brain import Think
from common.messages.stt import Transcribe
from common.messages.tts import Synthesise
from common.protocol import Begin, Cancel, Done, End, Error, Mic, Reset
from services.gateway.turn.events import Notification
from tests.support.room_scene import RoomScene
from tests.support.scene import COUGH

SAID = ["Alexa", "Alexa why?", "Election", "Stop.", "Thanks.", "Mm-hm.", COUGH, "Tell a story."]


def reconnect(scene, crash):
    if crash:
        scene.kill_gateway()
    scene.playing = True
    if scene.resume().resend and scene.turn < 2**31:
        scene._asked -= 1
        scene.tap()
    scene.open_microphone()


def moves(scene, dice):
    flip = lambda: dice.random() < 0.5  # noqa: E731
    mode = dice.choice(["tap", "wake", "wake", "open"])
    return [
        *[lambda: scene.say(dice.choice(SAID))] * 8,
        *[lambda: scene.pause(dice.choice([0.1, 0.4, 1, 3]))] * 6,
        lambda: scene.wait(dice.choice([0.2, 3])),
        scene.tap,
        scene.ring,
        lambda: scene.type("Tell a story."),
        lambda: scene.turn and scene.send(dice.choice([Cancel, Done])(turn=scene.turn)),
        lambda: scene.send(Reset()),
        lambda: scene.send(Notification(f"{scene.now}", "announcement", "Dinner is ready.")),
        lambda: scene.send(Mic(mode=mode, follow_up=flip(), interrupt=flip())),
        lambda: setattr(scene, dice.choice(["vad_away", "has_model", "obeys_ducks"]), flip()),
        lambda: setattr(scene, "wake_score", dice.choice([0.5, 0.99])),
        lambda: scene.kill(dice.choice([Transcribe, Think, Synthesise]), "a worker"),
        lambda: reconnect(scene, crash=flip()),
    ]


@pytest.mark.parametrize("seed", range(40))
def test_every_turn_ends_and_nothing_stays_ducked_or_at_work(seed):
    dice, scene = random.Random(seed), RoomScene(interrupt=True)
    scene.answers["Tell a story."] = "A fox lived by the sea. It had a boat. Shall I go on?"
    for _ in range(60):
        dice.choice(moves(scene, dice))()
    scene.pause(20)
    scene.wait(5)
    begun = Counter(begin.turn for begin in scene.all(Begin))
    assert set(begun.values()) <= {1}
    assert set(begun) <= {end.turn for end in scene.all(End)}
    assert [error for error in scene.all(Error) if error.code == "out_of_order"] == []
    assert scene.playing
    assert not scene._conversation.is_active
    assert not scene._conversation.hands_free.is_busy
