"""More than one order in a breath."""

import pytest

from tests.support.talk import table

TIMERS = """
Set a five-minute timer and a ten-minute timer => 300|600
Set a timer for an hour and a half and a timer for two minutes => 5400|120
set a 1 minute timer, a 2 minute timer and a half hour timer => 60|120|1800
Start a pasta timer for 9 minutes and a sauce timer for 20 minutes => pasta 540|sauce 1200
Rice timer for 10 minutes | Cancel the rice timer and then set a 10 minute timer => 600
Pasta timer for 9 minutes | Set a 5 minute timer and cancel the pasta timer => 300
Set a 5 minute timer and a pasta timer | Nine minutes => 300|pasta 540
Set an hour and a half timer => 5400
Set a timer for 5 minutes. Set a timer for five minutes. => 300
Set a 5 minute timer and another 5 minute timer => 300|300
"""


@pytest.mark.parametrize(("words", "timers"), table(TIMERS))
async def test_each_timer_keeps_its_own_name_and_length(talk, words, timers):
    await talk.reply(words)
    assert [f"{one.name} {one.seconds}".strip() for one in talk.deadlines] == timers.split("|")


async def test_orders_to_different_skills_are_each_done_once(talk):
    words = "Add milk and a lemon to the list. Set an alarm for 7 am and a timer for 5 minutes."
    for _ in range(2):
        assert (await talk.ask(words, key="a")).text == (
            "Added milk and a lemon to the shopping list. Alarm set for 7:00 AM tomorrow."
            " Timer set for 5 minutes."
        )
    assert sorted(one.kind for one in talk.deadlines) == ["alarm", "timer"]


async def test_a_question_about_the_first_order_can_still_be_answered(talk):
    await talk.ask("Set a timer and add tea to the list")
    assert await talk.reply("Five minutes") == "Timer set for 5 minutes."
    assert talk.items() == ["tea"]


@pytest.mark.parametrize(
    ("words", "route"),
    table("""
        Remind me at 5 to check the list and set a timer for an hour => reminder
        Remember that I read the list and set a timer for an hour => memory
        Add wash up and set the alarm to my to-do list => list
    """),
)
async def test_words_that_are_to_be_kept_give_no_order(talk, words, route):
    assert (await talk.ask(words)).route == route
    assert {one.kind for one in talk.deadlines} <= {"reminder"}


async def test_a_question_or_a_half_understood_order_cancels_nothing(talk):
    await talk.reply("Rice timer for 10 minutes | Set an alarm for 7 am")
    for words in (
        "Should I stop the timer?",
        "Should I cancel my alarm?",
        "Cancel the rice timer and the 10 minute timer",
    ):
        assert (words, await talk.route(words)) == (words, "llm")
