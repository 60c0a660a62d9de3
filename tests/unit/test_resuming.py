"""A turn whose gateway or link dies, on a virtual clock."""

import pytest

from common.audio import VOICE_RATE
from common.messages.brain import Exchange, Think
from common.messages.stt import Transcribe
from common.messages.tts import Synthesise
from common.protocol import Done, End, Heard, Listen, Piece, PieceEnd, Ping, Played, Reset, Sync
from services.gateway.turn.commands import SaveSnapshot
from services.gateway.turn.events import Attached, Detached
from tests.support.scene import Scene

STORY = " ".join(f"This is sentence {number} of the story." for number in range(1, 6))


@pytest.fixture
def scene():
    scene = Scene()
    scene.answers["Story"], scene.word_delay_s = STORY, 0.1
    scene.exchange("First")
    return scene


def pieces(scene):
    return [piece.text for piece in scene.all(Piece) if piece.turn == 2]


@pytest.mark.parametrize("tenths", range(0, 110, 7))
def test_a_gateway_killed_at_any_moment_goes_on_with_the_answer(scene, tenths):
    scene.type("Story")
    scene.wait(tenths / 10)
    scene.kill_gateway()
    assert not scene.resume().resend
    assert scene.finish().outcome == "answered"
    assert " ".join(pieces(scene)) == scene.end.text == STORY
    assert {think.key for think in scene.requests(Think)[1:]} == {"session:2"}
    scene.send(Played(turn=2, samples=scene.end.samples, final=True))
    scene.exchange("Next")
    assert scene.history == [("First", "All right."), ("Story", STORY)]


@pytest.mark.parametrize("paced", [True, False])
def test_pieces_that_died_on_their_way_are_made_again_even_after_the_end(paced):
    scene = Scene(paced=paced)
    scene.answers["Story"] = STORY
    scene.exchange("Story")
    first = scene.all(PieceEnd)[0].offset
    scene.kill_gateway()
    scene.given.clear()
    scene.resume(received=first)
    assert scene.finish().text == STORY
    assert (scene.all(Piece)[0].offset, len(scene.all(Piece)), scene.requests(Think)) == (
        first,
        4,
        [],
    )
    scene.exchange("Next")
    assert scene.history == [("Story", STORY)]


@pytest.mark.parametrize("paced", [True, False])
@pytest.mark.parametrize(("away_s", "remade"), [(55, 0), (65, 4)])
def test_a_finished_replys_sound_is_kept_for_a_minute_and_then_made_again(paced, away_s, remade):
    scene = Scene(paced=paced)
    scene.answers["Story"] = STORY
    scene.exchange("Story")
    first = scene.all(PieceEnd)[0].offset
    scene.skip(away_s)
    scene.given.clear()
    scene.resume(received=first)
    assert scene.finish().text == STORY
    assert (scene.all(Piece)[0].offset, len(scene.all(Piece))) == (first, 4)
    assert (len(scene.requests(Synthesise)), scene.requests(Think)) == (remade, [])
    scene.exchange("Next")
    assert scene.history == [("Story", STORY)]


def test_a_client_that_has_all_of_an_old_reply_is_sent_only_its_end(scene):
    scene.exchange("Story")
    scene.skip(65)
    scene.given.clear()
    scene.resume()
    assert (scene.all(Piece), scene.requests(Synthesise), scene.end.text) == ([], [], STORY)


def test_a_reply_that_is_torn_by_a_long_outage_goes_on(scene):
    scene.streams, scene.voice_s_per_word = True, 0.2
    scene.type("Story")
    scene.wait(1.5)
    scene.playing = False
    scene.send(Detached())
    scene.wait(90)
    scene.playing = True
    scene.resume()
    assert scene.finish().text == STORY


def test_a_question_that_was_still_only_audio_is_asked_for_again(scene):
    scene.delay_s[Transcribe] = 2
    scene.tap()
    scene.say("Story")
    scene.send(Done(turn=2))
    scene.wait(1)
    scene.kill_gateway()
    ready = scene.resume()
    assert (ready.resend, ready.next_turn) == (True, 2)
    assert scene.all(Sync)[-1].history == [Exchange(question="First", answer="All right.")]


def test_the_journal_is_never_behind_the_client(scene):
    scene.exchange("Story")
    kept = None
    for frame in scene.all((SaveSnapshot, Heard, Piece, End)):
        if isinstance(frame, SaveSnapshot):
            kept = frame.snapshot.turn
        elif isinstance(frame, Heard):
            assert kept.question == frame.text
        elif isinstance(frame, Piece):
            assert kept.playback.pieces[-1].text == frame.text
        else:
            assert kept.end == frame


def test_a_client_that_is_ahead_of_the_journal_is_sent_nothing_out_of_place(scene):
    scene.type("Story")
    scene.kill_gateway()
    scene.resume(received=VOICE_RATE)
    scene.finish()
    assert scene.all(Piece)[1].offset == VOICE_RATE


@pytest.mark.parametrize(
    "forget", [lambda scene: scene.send(Reset()), lambda scene: scene.skip(1801)]
)
def test_what_is_forgotten_leaves_the_journal(scene, forget):
    forget(scene)
    keep = scene.all(SaveSnapshot)[-1]
    assert keep.forgot
    assert "First" not in keep.snapshot.model_dump_json()


def test_time_with_no_gateway_counts_towards_forgetting(scene):
    scene.kill_gateway(for_s=1801)
    scene.send(Attached(True))
    assert scene.all(Sync)[-1].history == []


def test_a_turn_that_was_forgotten_while_its_client_was_away_still_ends(scene):
    scene.type("Story")
    scene.send(Reset())
    scene.given.clear()
    scene.resume()
    assert [(end.turn, end.outcome) for end in scene.all(End)] == [(2, "cancelled")]


def test_a_dead_link_is_not_taken_for_stalled_playback(scene):
    scene.send(Ping())
    scene.playing = False
    scene.type("Story")
    scene.wait(20)
    scene.playing = True
    scene.resume()
    assert scene.finish().text == STORY


def test_stalled_playback_on_a_live_link_still_cancels(scene):
    scene.playing = False
    scene.type("Story")
    for _ in range(3):
        scene.send(Ping())
        scene.wait(5)
    assert scene.end.outcome == "cancelled"


def test_a_link_that_stalls_in_mid_question_and_recovers_costs_no_words(scene):
    scene.send(Ping())
    scene.tap()
    scene.say("Set a timer for ten")
    scene.wait(4)
    scene.send(Ping())
    scene.say("minutes please")
    scene.pause(1)
    assert scene.heard[1:] == ["Set a timer for ten minutes please"]


def test_a_microphone_that_stops_on_a_live_link_still_closes_the_turn(scene):
    scene.tap()
    scene.say("Story")
    for _ in range(3):
        scene.send(Ping())
        scene.wait(1)
    assert scene.heard[1:] == ["Story"]


def test_half_a_question_whose_answer_never_arrived_gives_way_to_the_whole():
    scene = Scene(paced=False)
    scene.tap()
    scene.say("Why do")
    scene.wait(15)
    assert scene.resume(received=0).resend
    scene.send(Listen(turn=1))
    scene.say("Why do cats purr?")
    scene.pause(1)
    assert (scene.heard[-1], scene.history) == ("Why do cats purr?", [])
