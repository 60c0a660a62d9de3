"""Counts what was stored through kills around each commit, and times the timers' rings."""

import asyncio
import statistics
import time
from collections import Counter
from contextlib import closing

from bench.support import report
from common import protocol
from common.bus.requester import Requester
from common.messages.board import Board, ReadBoard
from common.storage.home import Home
from harness.chaos.commits import run, stored
from harness.stack import Stack, all_ready, new_token
from inglenook import Client
from inglenook.clients import gateway_url
from services.brain.store.schema import open_store

_RINGS = 20


async def ring_lateness_s(client: Client, seconds: int) -> float:
    """From a timer's time to the `sync` that says it is ringing."""
    await client.act("timer.start", seconds=seconds)
    while True:
        frame = await client.receive()
        timers = frame.timers or [] if isinstance(frame, protocol.Sync) else []
        if ringing := [one for one in timers if one.ringing]:
            late_s = time.time() - (ringing[0].due or 0)
            await client.act("timer.stop", ids=[ringing[0].id], due=ringing[0].due)
            return late_s


async def _board(home: Home) -> dict[str, object]:
    async with Requester(home, "brain") as brain:
        return (await brain.call(ReadBoard(), Board)).model_dump(exclude={"id", "revision"})


async def measure(home: Home, kills: int, seed: int) -> bool:
    token = new_token(home, "chaos")
    outcomes, wrong = [], 0
    async with Client(gateway_url(home), token) as client:
        await _clear(client)
        async for outcome in run(home, client, kills, seed):
            outcomes.append(outcome)
            with closing(open_store(home)) as db:
                count = stored(db, outcome.order, outcome.word)
            wrong += count != 1 or not outcome.confirmed
            report(
                **vars(outcome) | {"order": outcome.order.action or outcome.order.words},
                stored=count,
            )
        await all_ready(home)
        lateness = [await ring_lateness_s(client, 2) for _ in range(_RINGS)]
    before = await _board(home)
    await asyncio.to_thread(Stack(home).json, "down")
    await asyncio.to_thread(Stack(home).json, "up", "--detach")
    survived = await _board(home) == before
    async with Client(gateway_url(home), token) as client:
        await _clear(client)
    report(
        kills=len(outcomes),
        moment=Counter("after" if one.committed_at_kill else "before" for one in outcomes),
        not_exactly_once=wrong,
        survived_down_and_up=survived,
        median_ring_late_ms=round(1000 * statistics.median(lateness), 1),
        worst_ring_late_ms=round(1000 * max(lateness), 1),
    )
    return survived and not wrong and max(lateness) < 0.5


async def _clear(client: Client) -> None:
    """Or they would ring in the next run."""
    for kind in ("timer", "reminder"):
        await client.act(f"{kind}.cancel", which="all")
    await client.act("list.clear", list="shopping", confirmed=True)
