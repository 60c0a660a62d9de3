"""Measures how much slower a turn is with many list items and memories than with none.

    python -m bench.full_house [COUNT]

It starts the home in INGLENOOK_HOME, and empties its lists and memories.
"""

import asyncio
import random
import statistics
import sys
from collections import defaultdict
from contextlib import closing

from bench.support import report, running
from common.storage.home import Home
from inglenook.clients import local_client
from services.brain.store import items, memories
from services.brain.store.schema import open_store

_ROUNDS = 11
_QUESTIONS = (
    "What time is it?",
    "Add saffron to the shopping list",
    "Is saffron on the shopping list?",
    "Remove saff from the shopping list",
    "Take saffron off the shopping list",
    "What's on the shopping list?",
    "Remember that the spare key is in the blue pot",
    "Where is the spare key?",
    "Where is the key?",
    "Forget where the spare key is",
    "Where is the car key?",
    "Timer for five minutes",
    "Cancel the timer",
)
# Few words, so that each is in thousands of facts, which is the index's hardest case.
_WORDS = ("key", "pot", "blue", "red", "shed", "coat", "hat", "box", "drawer", "door", "old", "new")


def _fill(home: Home, count: int) -> None:
    chance = random.Random(1)
    with closing(open_store(home)) as db, db:
        for table in ("items", "item_changes", "memories"):
            db.execute(f"DELETE FROM {table}")
        change = items.ListChange(db)
        for number in range(count):
            one, two, three = chance.sample(_WORDS, 3)
            change.add("shopping", f"{one} {two} {number}")
            memories.add(db, f"the {one} {two} is in {three} {number}", 0)
        db.execute("DELETE FROM item_changes")  # they stand for years of changes, long past undoing


async def _measure(home: Home, count: int) -> dict[str, list[int]]:
    _fill(home, count)
    times = defaultdict(list)
    async with local_client(home) as client:
        for question in _QUESTIONS * _ROUNDS:
            times[question].append((await client.ask(question)).timings["first_text_ms"])
    return times


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 10_000
    # The voice comes after what is measured, so the quickest will do.
    with running({"INGLENOOK_VOICE__CHAIN": "piper"}) as home:
        empty, full = (asyncio.run(_measure(home, size)) for size in (0, count))
        _fill(home, 0)
    for question in _QUESTIONS:
        none, many = statistics.median(empty[question]), statistics.median(full[question])
        report(question=question, none_ms=none, many_ms=many, slower_ms=many - none)


if __name__ == "__main__":
    main()
