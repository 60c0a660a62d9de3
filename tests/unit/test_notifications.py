"""Ringing, and turns that the server begins, on a virtual clock."""

import pytest

from common.household.activity import Media, Steps
from common.household.board import ScheduledItem
from common.household.history_limits import FORGET_AFTER_S
from common.messages.board import Board
from common.messages.brain import Answer, Effect, Think
from common.messages.tts import Synthesise
from common.protocol import FIRST_SERVER_TURN, Begin, Cancel, End, Error, Piece, Sync
from services.gateway.alerts.board_view import AWAY_AFTER_S, UNHEARD_AFTER_S, BoardView
from services.gateway.turn.events import BoardUpdated, CardActionDone, Notification
from tests.support.scene import Scene

DINNER = Notification("announcement:1", "announcement", "Dinner is ready. Wash your hands.")
STORY = "A fox lived by the sea. It had a red boat. One day it rained."
DUE = 5000.0
TIMER = ScheduledItem(id=1, kind="timer", device="kitchen", name="", due=DUE, say="It is done.")


def offer(scene, seconds):
    """As the gateway does, until it has been told."""
    for _ in range(round(seconds / 0.2)):
        scene.send(DINNER)
        scene.wait(0.2)


@pytest.fixture
def scene():
    scene = Scene()
    scene.answers["Story"] = STORY
    return scene


def test_it_waits_for_the_turn_in_progress_and_is_said_once(scene):
    scene.type("Story")
    offer(scene, 20)
    assert [(one.turn, one.cause) for one in scene.all(Begin)] == [
        (FIRST_SERVER_TURN, "announcement")
    ]
    assert [(one.outcome, one.text) for one in scene.all(End)] == [
        ("answered", STORY),
        ("answered", DINNER.text),
    ]
    scene.exchange("What?")
    assert scene.history == [("Story", STORY), ("(announcement)", DINNER.text)]
    assert scene.all(Error) == []


def test_a_tap_wins_and_what_was_not_heard_is_said_afterwards(scene):
    scene.delay_s[Synthesise] = 1.0
    offer(scene, 1.4)
    scene.type("Story")
    offer(scene, 30)
    assert [one.text for one in scene.all(End)] == ["", STORY, DINNER.text]


def test_one_that_is_stopped_does_not_start_again(scene):
    offer(scene, 2)
    scene.send(Cancel(turn=FIRST_SERVER_TURN))
    offer(scene, 20)
    assert len(scene.all(Begin)) == 1


def test_a_page_that_plays_nothing_is_tried_less_and_less_often(scene):
    scene.playing = False
    offer(scene, 200)
    assert 3 < len(scene.all(Begin)) < 9


@pytest.mark.parametrize("after_s", [1.2, 1.6, 2.4, 8])
def test_a_new_gateway_says_it_neither_twice_nor_never(scene, after_s):
    offer(scene, after_s)
    scene.kill_gateway()
    scene.resume()
    offer(scene, 20)
    assert " ".join({one.offset: one.text for one in scene.all(Piece)}.values()) == DINNER.text
    assert len(scene.all(Begin)) == 1


def test_a_ring_in_mid_answer_does_not_touch_the_answer(scene):
    scene.type("Story")
    scene.wait(1)
    scene.send(BoardUpdated([TIMER.model_copy(update={"ringing": True})], []))
    assert scene.all(Sync)[-1].timers[0].ringing
    assert (scene.finish().text, scene.gaps_s) == (STORY, 0)


def test_the_brain_is_told_whether_the_tap_cut_a_reply_short(scene):
    scene.type("Story")
    scene.wait(1)
    scene.exchange("Stop")
    scene.wait(2)
    scene.exchange("Stop")
    assert [one.context.interrupted for one in scene.requests(Think)] == [False, True, False]


def test_music_and_steps_outlast_a_gateway_and_a_long_bake_and_the_page_sees_no_address(scene):
    media = Media(stamp="a", kind="station", title="Four", source="http://user:secret@radio.test")
    steps = Steps(title="Cake", steps=["Mix.", "Bake."])
    effects = [Effect(kind="media", media=media), Effect(kind="steps", steps=steps)]
    scene.send(CardActionDone(Answer(route="media", text="", effects=effects)))
    scene.skip(FORGET_AFTER_S)
    scene.kill_gateway()
    scene.resume()
    sync = scene.all(Sync)[-1]
    assert (sync.media.title, sync.steps) == ("Four", steps)
    assert "secret" not in sync.to_json()


@pytest.fixture
def board_view():
    board_view = BoardView(None, lambda: board_view.present)
    board_view.present = {"kitchen", "hall"}
    board_view.board = Board(revision="1", deadlines=[TIMER], lists=[], announcements=[])
    board_view.update_presence(DUE - 100)
    return board_view


def ringing(board_view, now):
    board_view.update_presence(now)
    return {one for one in board_view.present if board_view.ringing(one, now)}


def test_it_rings_on_its_own_device_and_on_the_others_while_that_is_away(board_view):
    assert [ringing(board_view, now) for now in (DUE - 0.01, DUE)] == [set(), {"kitchen"}]
    board_view.present = {"hall"}
    assert ringing(board_view, DUE + 1) == set()
    assert ringing(board_view, DUE + AWAY_AFTER_S) == {"hall"}
    board_view.present = {"kitchen", "hall"}
    assert ringing(board_view, DUE + 10) == {"kitchen"}


@pytest.mark.parametrize(("told", "where"), [(True, {"kitchen"}), (False, {"kitchen", "hall"})])
def test_the_others_join_in_if_its_own_device_plays_nothing(board_view, told, where):
    board_view.board.deadlines[0] = TIMER.model_copy(update={"told": told})
    assert ringing(board_view, DUE + 1000) == {"kitchen"}
    assert ringing(board_view, DUE + 1000 + UNHEARD_AFTER_S) == where


@pytest.mark.parametrize(
    ("late_s", "more"),
    [
        (1, ""),
        (754, " It was due 12 minutes ago."),
        (7500, " It was due 2 hours and 5 minutes ago."),
    ],
)
def test_a_late_one_says_how_late(board_view, late_s, more):
    (telling,) = board_view.notifications("kitchen", DUE + late_s)
    assert telling.text == f"It is done.{more}"
