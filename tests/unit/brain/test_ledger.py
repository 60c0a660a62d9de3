"""No action is done twice, and none by halves."""

import asyncio

import pytest

from common.config.live import LiveConfig
from common.config.settings import Config
from common.messages.brain import Context, Think
from services.brain.engine import Brain
from services.brain.ledger import KEEP_S, Ledger
from services.brain.skills import SKILLS
from tests.support import tally


@pytest.fixture
def ledger(home):
    return Ledger(home)


@pytest.fixture
def say(home):
    async def say(ledger, key, text="Add one", *, device="kitchen", commit=True):
        brain = Brain([tally.SKILL, *SKILLS], None, ledger, LiveConfig(home, Config()))
        request = Think(text=text, key=key, commit=commit, context=Context(device=device))
        streamed = []
        answer = await brain.think(request, streamed.append)
        assert [chunk.text for chunk in streamed] == [answer.text]
        return answer.problem or answer.text

    return say


async def test_a_key_is_acted_on_once_also_by_a_later_brain(say, home, ledger):
    assert [await say(one, "a") for one in (ledger, ledger, Ledger(home))] == ["That makes 1."] * 3
    assert await say(ledger, "b") == "That makes 2."


async def test_a_retry_that_overtakes_its_first_try_does_nothing(say, ledger):
    assert await asyncio.gather(say(ledger, "a"), say(ledger, "a")) == ["That makes 1."] * 2


async def test_a_retry_that_was_heard_differently_starts_nothing_new(say, ledger):
    await say(ledger, "a")
    assert await say(ledger, "a", "What time is it?") == "That makes 1."


async def test_a_key_belongs_to_its_device_and_no_key_to_no_one(say, ledger):
    await say(ledger, "a")
    assert await say(ledger, "a", device="bedroom") == "That makes 2."
    assert [await say(ledger, "") for _ in range(2)] == ["That makes 3.", "That makes 4."]


async def test_a_dry_run_and_a_cancelled_action_leave_nothing(say, ledger):
    assert await say(ledger, "a", commit=False) == "That makes 1."
    halfway = asyncio.create_task(say(ledger, "a"))
    while not ledger.db.in_transaction:
        assert not halfway.done()
        await asyncio.sleep(0)
    halfway.cancel()
    assert await say(ledger, "b") == "That makes 1."


async def test_a_full_disk_is_reported_and_costs_nothing_stored(say, ledger):
    await say(ledger, "a")
    ledger.db.execute("PRAGMA max_page_count = 1")  # as many as it has now
    assert "free some space" in await say(ledger, "b" * 20_000)
    assert (await say(ledger, "c", "What time is it?")).startswith("It's")
    ledger.db.execute("PRAGMA max_page_count = 1000")
    assert [await say(ledger, key) for key in "ab"] == ["That makes 1.", "That makes 2."]


async def test_old_entries_are_dropped(say, home):
    await say(Ledger(home, lambda: 0), "a")
    await say(late := Ledger(home, lambda: KEEP_S + 1), "b")
    assert (late.stored_answer("kitchen", "a"), late.stored_answer("kitchen", "b").action) == (
        None,
        "tally.add",
    )


async def test_a_retry_does_not_throw_the_dice_again(say, home, ledger):
    ask = "Roll ten dice with a million sides"
    first = await say(ledger, "a", ask)
    assert await say(Ledger(home), "a", ask) == first != await say(ledger, "b", ask)


async def test_an_action_that_cannot_finish_leaves_nothing_of_itself(say, ledger):
    await say(ledger, "a")
    assert await say(ledger, "b", "Add and fail") == "No."
    assert await say(ledger, "c") == "That makes 2."
