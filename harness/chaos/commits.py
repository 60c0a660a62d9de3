"""Kills the brain, the gateway or both around an action's commit."""

import asyncio
import itertools
import random
import sqlite3
import statistics
import time
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass

from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from harness.stack import all_ready
from inglenook import Client
from services.brain.store.schema import open_store

_VICTIMS = (("brain",), ("gateway",), ("brain", "gateway"))
_CONTROLS = 10
_TURN_S = 90


@dataclass(frozen=True)
class Order:
    words: str  # with {} for a word of its own
    confirmation: str  # how it starts
    count: str  # a query, given that word
    touch: str = ""  # the action, if it is sent as one


# A list refuses a second of the same thing, so there a repeat shows in the confirmation.
_ORDERS = (
    Order("Add {} to the shopping list", "Added", "items WHERE instr(text, ?)"),
    Order("Set a {} timer for 5 hours", "{} timer set", "deadlines WHERE instr(name, ?)"),
    Order("Remind me in 6 hours to buy {}", "I'll remind you", "deadlines WHERE instr(name, ?)"),
    Order("Remember that the {} is here", "Okay, I'll remember", "memories WHERE instr(text, ?)"),
    Order("", "{} timer set", "deadlines WHERE instr(name, ?)", touch="timer.start"),
)


@dataclass(frozen=True)
class Outcome:
    word: str
    order: Order
    killed: tuple[str, ...]
    committed_at_kill: bool
    confirmed: bool


def stored(db: sqlite3.Connection, order: Order, word: str) -> int:
    return int(db.execute(f"SELECT count(*) FROM {order.count}", (word,)).fetchone()[0])


async def run(home: Home, client: Client, kills: int, seed: int) -> AsyncIterator[Outcome]:
    """The kills are spread from the request to twice the time that its commit usually takes."""
    chance = random.Random(seed)
    orders, victims = itertools.cycle(_ORDERS), itertools.cycle(_VICTIMS)
    # Not from the seed, or what an earlier run stored would be counted too.
    words = ("zz" + "".join(random.choices("bcdfghklmnpqrtvw", k=8)) for _ in itertools.count())
    with closing(open_store(home)) as db:
        usual_s = [
            await _time_commit(db, client, next(orders), next(words)) for _ in range(_CONTROLS)
        ]
        for _ in range(kills):
            await all_ready(home)
            await client.ask("Hello")  # also shows a restarted service to be in no crash loop
            order, word, names = next(orders), next(words), next(victims)
            processes = [ProcessRecord.read(home, name).process() for name in names]
            giving = asyncio.create_task(_give(client, order, word))
            kill_at = time.monotonic() + chance.uniform(0, 2 * statistics.median(usual_s))
            while time.monotonic() < kill_at:  # noqa: ASYNC110 - a sleep is too coarse
                await asyncio.sleep(0)
            for process in filter(None, processes):
                process.kill()
            committed = bool(stored(db, order, word))
            yield Outcome(word, order, names, committed, await giving)


async def _give(client: Client, order: Order, word: str) -> bool:
    """Whether it was confirmed."""
    async with asyncio.timeout(_TURN_S):
        if order.touch:
            text = (await client.act(order.touch, seconds=18_000, name=word)).text
        else:
            text = (await client.ask(order.words.format(word))).text
    return text.lower().startswith(order.confirmation.format(word).lower())


async def _time_commit(db: sqlite3.Connection, client: Client, order: Order, word: str) -> float:
    began, giving = time.monotonic(), asyncio.create_task(_give(client, order, word))
    while not stored(db, order, word) and not giving.done():  # noqa: ASYNC110
        await asyncio.sleep(0)
    took_s = time.monotonic() - began
    await giving
    return took_s
