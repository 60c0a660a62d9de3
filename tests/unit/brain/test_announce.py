"""It is 11:05 PM in UTC, which is in the usual sleep hours, and 6:05 PM in New York."""

import pytest

from common.messages.brain import Room
from tests.support.talk import table

NAMES = {"1": "Kitchen", "2": "Sam's room", "3": "Hall tablet", "4": "Garage"}
SENT = """
Tell everyone dinner is ready. => 2 3 => Dinner is ready.
Let everybody know that we leave in 5 minutes => 2 3 => We leave in 5 minutes.
Announce all aboard! => 2 3 => All aboard.
Announce that dinner is in the kitchen => 2 3 => Dinner is in the kitchen.
Tell Sam's room to come down => 2 => Come down.
Announce in the hall, the taxi is here => 3 => The taxi is here.
Make an announcement | Lunch! => 2 3 => Lunch.
Dinner's ready, tell everyone. => 2 3 => Dinner's ready.
Call everyone for dinner. => 2 3 => Please come for dinner.
Ask everyone to wash their hands. => 2 3 => Wash their hands.
"""


@pytest.fixture(autouse=True)
def _rooms(talk):
    talk.rooms = [Room(device=one, name=name, connected=one != "4") for one, name in NAMES.items()]
    talk.configure("America/New_York")


def waiting(talk):
    return [(one.device, one.text) for one in talk.publisher.board().announcements]


@pytest.mark.parametrize(("words", "devices", "text"), table(SENT))
async def test_to_one_room_or_all_the_others(talk, words, devices, text):
    await talk.reply(words)
    talk.restart()
    assert waiting(talk) == [(device, text) for device in devices.split()]


@pytest.mark.parametrize(
    ("words", "reason"),
    [("Tell the garage hello", "isn't connected"), ("Tell the bathroom hello", "don't know")],
)
async def test_it_says_when_no_one_would_hear(talk, words, reason):
    assert reason in await talk.reply(words)
    assert waiting(talk) == []


async def test_in_the_sleep_hours_only_an_urgent_one_goes(talk):
    talk.configure("UTC")
    said = await talk.reply("Tell everyone dinner is ready")
    assert (said, waiting(talk)) == (
        "It's sleep time until 6:30 AM, so I haven't announced it.",
        [],
    )
    await talk.touch("announce.send", text="Water in the cellar", room="hall", urgent=True)
    assert waiting(talk) == [("3", "Water in the cellar.")]


async def test_one_that_was_heard_or_is_stale_is_cleared_away(talk):
    await talk.ask("Tell everyone dinner is ready")
    await talk.publisher.mark_announced([talk.publisher.board().announcements[0].key])
    assert [device for device, _ in waiting(talk)] == ["3"]
    talk.wait(minutes=10)
    await talk.publisher.clean_up()
    assert waiting(talk) == []


@pytest.mark.parametrize(
    "words", ["Don't tell everyone.", "If I win, tell everyone.", "Call everyone I know."]
)
async def test_what_only_sounds_like_one_reaches_the_model(talk, words):
    assert await talk.route(words) == "llm"
