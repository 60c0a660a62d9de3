from datetime import UTC, datetime

import pytest

from common.config import HomeSection
from common.messages import Context, Think
from services.brain.engine import Brain
from services.brain.household import Household
from services.brain.ledger import Ledger
from services.brain.skills import SKILLS

NOW = datetime(2027, 3, 1, 23, 5, tzinfo=UTC)


@pytest.fixture
def think(home):
    async def think(text, *, zone="UTC", device_zone=None, now=NOW):
        """A dry run, with no language model to call."""
        brain = Brain(SKILLS, None, Ledger(home), lambda: HomeSection(zone=zone), now.astimezone)
        request = Think(text=text, context=Context(zone=device_zone))
        return await brain.think(request, lambda _: None)

    return think


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("What time is it?", "It's 11:05 PM."),
        ("Um, what’s the time, please?", "It's 11:05 PM."),
        ("COULD YOU TELL ME WHAT TIME IT IS", "It's 11:05 PM."),
        ("What's the date?", "It's Monday, March 1st, 2027."),
        ("What is today's date?", "It's Monday, March 1st, 2027."),
        ("Please let me know the date of today.", "It's Monday, March 1st, 2027."),
        ("What year is it?", "It's Monday, March 1st, 2027."),
        ("What day is it today?", "It's Monday, March 1st."),
        ("Which day of the week is it?", "It's Monday, March 1st."),
        ("What's the date and time?", "It's 11:05 PM on Monday, March 1st."),
    ],
)
async def test_the_clock_answers(think, question, reply):
    answer = await think(question)
    assert (answer.route, answer.text) == ("clock", reply)


@pytest.mark.parametrize(
    "question",
    [
        "What time does the zoo open?",
        "What time is it in the Philippines?",
        "What day is Christmas?",
        "What's the date tomorrow?",
        "What is time?",
        "What is a date?",
        "How do I stop hiccups?",
        "Why do plants start over in spring?",
    ],
)
async def test_no_skill_takes_a_question_that_it_would_get_wrong(think, question):
    assert (await think(question)).route == "llm"


@pytest.mark.parametrize(
    ("day", "hour", "said"),
    [(2, 0, "12:05 AM on Tuesday, March 2nd"), (13, 12, "12:05 PM on Saturday, March 13th")],
)
async def test_midnight_noon_and_ordinals(think, day, hour, said):
    answer = await think("date and time", now=NOW.replace(day=day, hour=hour))
    assert answer.text == f"It's {said}."


@pytest.mark.parametrize(
    ("zone", "device_zone"), [("Asia/Tokyo", "America/Denver"), ("", "Asia/Tokyo")]
)
async def test_the_households_zone_outranks_the_devices(think, zone, device_zone):
    answer = await think("What's the date?", zone=zone, device_zone=device_zone)
    assert answer.text == "It's Tuesday, March 2nd, 2027."


async def test_start_over_asks_the_gateway_to_forget(think):
    answer = await think("Let's start over.")
    assert (answer.action, [effect.kind for effect in answer.effects]) == (
        "control.start_over",
        ["forget"],
    )


def test_a_new_zone_applies_at_once_and_a_mistake_keeps_the_last(home):
    household = Household(home.config_file, HomeSection())
    for zone in ("Europe/Oslo", "Nowhere"):
        home.config_file.write_text(f'[home]\nzone = "{zone}"')
        assert household.current().zone == "Europe/Oslo"
