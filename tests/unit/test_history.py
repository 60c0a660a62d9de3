"""What a conversation remembers, and picks up again, on a virtual clock."""

from common.audio import VOICE_RATE
from common.messages.brain import Think
from common.protocol import Cancel, End, Listen, Piece, PieceEnd, Played, Ready, Reset, Resume
from services.gateway.turn.events import Attached, Detached
from tests.support.scene import Scene

PLANETS = "Mercury Venus Earth Mars Jupiter Saturn Uranus Neptune."


def test_history_holds_up_to_24_turns_and_drops_them_eight_at_a_time():
    scene, spans = Scene(paced=False), []
    for number in range(42):
        scene.exchange(str(number))
        spans.append([int(question) for question, _ in scene.history])
    firsts = [0] * 25 + [8] * 8 + [16] * 8 + [24]
    assert spans == [list(range(first, number)) for number, first in enumerate(firsts)]


def test_history_lasts_29_idle_minutes_and_not_30():
    scene = Scene()
    scene.exchange("One")
    scene.skip(29 * 60)
    scene.exchange("Two")
    assert scene.history == [("One", "All right.")]
    scene.skip(15 * 60)
    scene.skip(15 * 60 + 1)
    scene.exchange("Three")
    assert scene.history == []


def test_start_over_forgets_everything_and_itself():
    scene = Scene()
    for question in ("One", "start over", "Two"):
        scene.exchange(question)
    assert scene.history == []


def test_reset_forgets_and_stops_the_turn():
    scene = Scene()
    scene.exchange("One")
    scene.type("Two")
    scene.send(Reset())
    assert scene.end.outcome == "cancelled"
    scene.exchange("Three")
    assert scene.history == []


def test_history_ends_where_the_answer_was_interrupted():
    scene = Scene()
    scene.playing = False
    scene.answers["Planets"] = PLANETS
    scene.exchange("Planets")
    scene.tap()
    scene.send(Played(turn=1, samples=int(0.85 * VOICE_RATE), final=True))  # after the tap
    scene.exchange("Next")
    assert scene.history == [("Planets", "Mercury Venus Earth")]


def test_a_turn_that_was_never_heard_is_not_remembered():
    scene = Scene()
    scene.type("One")
    scene.send(Cancel(turn=1))
    scene.exchange("Two")
    assert scene.history == []


def test_a_resumed_client_gets_only_what_it_missed():
    scene = Scene(paced=False)
    scene.answers["Count"] = "One is first. Two is next. Three is last."
    end = scene.exchange("Count")
    received = scene.all(PieceEnd)[0].offset
    scene.send(Detached())
    scene.given.clear()
    scene.send(Attached(False, Resume(session="session", turn=1, received=received)))
    assert scene.all(Ready) == [Ready(session="session", next_turn=2, resend=False)]
    assert [piece.text for piece in scene.all(Piece)] == ["Two is next.", "Three is last."]
    assert scene.all(End) == [end]


def test_an_utterance_that_the_link_cut_is_asked_for_again():
    scene = Scene()
    scene.tap()
    scene.say("Why do")
    scene.send(Detached())
    scene.send(Attached(True, Resume(session="session", turn=1)))
    assert scene.all(Ready)[-1] == Ready(session="session", next_turn=1, resend=True)
    scene.send(Listen(turn=1))
    scene.say("Why do cats purr?")
    scene.pause(1)
    assert [think.text for think in scene.requests(Think)] == ["Why do cats purr?"]
