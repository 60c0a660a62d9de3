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
class StoreCase:
    """A request that stores something, and how to check that it was stored once."""

    words: str  # with {} for a word of its own
    confirmation: str  # how it starts
    count: str  # a query, given that word
    action: str = ""  # the action, if it is sent as one


# A list refuses a second of the same thing, so there a repeat shows in the confirmation.
_REQUESTS = (
    StoreCase("Add {} to the shopping list", "Added", "items WHERE instr(text, ?)"),
    StoreCase("Set a {} timer for 5 hours", "{} timer set", "deadlines WHERE instr(name, ?)"),
    StoreCase(
        "Remind me in 6 hours to buy {}", "I'll remind you", "deadlines WHERE instr(name, ?)"
    ),
    StoreCase(
        "Remember that the {} is here", "Okay, I'll remember", "memories WHERE instr(text, ?)"
    ),
    StoreCase("", "{} timer set", "deadlines WHERE instr(name, ?)", action="timer.start"),
)


@dataclass(frozen=True)
class CommitResult:
    """What became of one request whose services were killed."""

    word: str
    order: StoreCase  # `bench.chaos --actions` prints these fields by name
    killed: tuple[str, ...]
    committed_at_kill: bool
    confirmed: bool


def stored(db: sqlite3.Connection, request: StoreCase, word: str) -> int:
    return int(db.execute(f"SELECT count(*) FROM {request.count}", (word,)).fetchone()[0])


async def run(home: Home, client: Client, kills: int, seed: int) -> AsyncIterator[CommitResult]:
    """The kills are spread from the request to twice the time that its commit usually takes."""
    chance = random.Random(seed)
    requests, victims = itertools.cycle(_REQUESTS), itertools.cycle(_VICTIMS)
    # Not from the seed, or what an earlier run stored would be counted too.
    words = ("zz" + "".join(random.choices("bcdfghklmnpqrtvw", k=8)) for _ in itertools.count())
    with closing(open_store(home)) as db:
        usual_s = [
            await _time_commit(db, client, next(requests), next(words)) for _ in range(_CONTROLS)
        ]
        for _ in range(kills):
            await all_ready(home)
            await client.ask("Hello")  # also shows a restarted service to be in no crash loop
            request, word, names = next(requests), next(words), next(victims)
            processes = [ProcessRecord.read(home, name).process() for name in names]
            sending = asyncio.create_task(_send(client, request, word))
            kill_at = time.monotonic() + chance.uniform(0, 2 * statistics.median(usual_s))
            while time.monotonic() < kill_at:  # noqa: ASYNC110 - a sleep is too coarse
                await asyncio.sleep(0)
            for process in filter(None, processes):
                process.kill()
            committed = bool(stored(db, request, word))
            yield CommitResult(word, request, names, committed, await sending)


async def _send(client: Client, request: StoreCase, word: str) -> bool:
    """Whether it was confirmed."""
    async with asyncio.timeout(_TURN_S):
        if request.action:
            text = (await client.act(request.action, seconds=18_000, name=word)).text
        else:
            text = (await client.ask(request.words.format(word))).text
    return text.lower().startswith(request.confirmation.format(word).lower())


async def _time_commit(
    db: sqlite3.Connection, client: Client, request: StoreCase, word: str
) -> float:
    began, sending = time.monotonic(), asyncio.create_task(_send(client, request, word))
    while not stored(db, request, word) and not sending.done():  # noqa: ASYNC110
        await asyncio.sleep(0)
    took_s = time.monotonic() - began
    await sending
    return took_s
