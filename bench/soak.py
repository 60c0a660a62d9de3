"""Starts the home in INGLENOOK_HOME, and checks that a long run leaks nothing.

    python -m bench.soak [--turns 500] [--plot build/soak.png]

It exits non-zero if a turn fails, or if memory, file descriptors or threads are still rising.
"""

import argparse
import asyncio
import random
import sys
from collections import Counter
from pathlib import Path

from bench.resource_usage import ResourceUsage
from bench.support import report, running
from common import protocol
from common.config.reader import load_config
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from harness.relay import Relay
from harness.speech import speak
from harness.stack import new_token
from inglenook import Client
from inglenook.clients import gateway_url

_ANIMALS = "cat owl whale ant horse frog bee camel otter crab goose spider fox".split()  # noqa: SIM905
_DEEDS = ("sleep", "eat", "hide", "sing", "swim", "travel", "keep warm", "find its way home")
_WHENS = ("at night", "in winter", "when it rains", "near the sea", "on a very hot afternoon")
_DROPS_A_TURN = 2 / 5
_BLACKOUT_S = 60
_SPARE_SENTENCES = 3  # for each turn, to the last voice, which no turn would otherwise reach


class Soak:
    """Takes a fixed mix of turns, and counts how they ended."""

    def __init__(self, home: Home, token: str, seed: int) -> None:
        self.counts: Counter[str] = Counter()
        self._home = home
        self._token = token
        self._chance = random.Random(seed)

    async def take_turn(self, number: int, client: Client) -> None:
        spare = [await self._speak(self._sentence(4)) for _ in range(_SPARE_SENTENCES)]
        match number % 10:
            case 0:
                self._count((await client.ask(self._sentence(12))).outcome)
            case 1 | 6:
                await self._interrupt(client, self._sentence(30))
            case 2 | 7:
                await self._interrupt(client, spare[0])
            case 3 | 8:
                async with Client(gateway_url(self._home), self._token) as visitor:
                    self._count((await visitor.ask("What day is it?")).outcome)
                self.counts["new sessions"] += 1
            case 4:
                self._count((await client.ask_aloud(await self._speak("What time is it?"))).outcome)
            case _:
                if number % 30 == 29:  # just as the history has filled
                    await client.reset()
                self._count((await client.ask("What is the date and time?")).outcome)

    async def _interrupt(self, client: Client, question: str | bytes) -> None:
        """Asks, and cancels after the answer's first piece."""
        turn = client.new_turn()
        if isinstance(question, str):
            await client.send(protocol.Ask(turn=turn, text=question))
        else:
            for frame in (protocol.Listen(turn=turn), question, protocol.Done(turn=turn)):
                await client.send(frame)
        while not isinstance(got := await client.receive(), protocol.End):
            if isinstance(got, protocol.PieceEnd):
                await client.send(protocol.Cancel(turn=turn))
        self._count(got.outcome)

    def _count(self, outcome: str) -> None:
        self.counts[outcome] += 1

    def _sentence(self, most_clauses: int) -> str:
        """Mostly short, and now and then long."""
        choose = self._chance.choice
        count = round(most_clauses ** self._chance.random() ** 2)
        clauses = [
            f"how does the {choose(_ANIMALS)} {choose(_DEEDS)} {choose(('', *_WHENS))}".strip()
            for _ in range(count)
        ]
        return f"{', and '.join(clauses).capitalize()}?"

    async def _speak(self, text: str) -> bytes:
        self.counts["sentences to the last voice"] += 1
        return await speak(self._home, text, which_voice=-1)


async def _reconnect(relay: Relay, client: Client, blackout_s: float) -> None:
    """A blackout swallows all traffic, and closes nothing."""
    session = client.session
    if blackout_s:
        relay.blackout = True
        relay.stall()
        await asyncio.sleep(blackout_s)
        relay.blackout = False
    else:
        relay.drop()
    while not isinstance(frame := await client.receive(), protocol.Sync):
        if isinstance(frame, protocol.Piece | protocol.End):
            sys.exit("Something of an earlier turn was sent again.")
    if client.session != session or not frame.history:
        sys.exit("The conversation was lost in a reconnection.")


async def _measure(home: Home, turns: int, seed: int, plot: Path) -> bool:
    names = ["supervisord", *load_config(home.config_file).services]
    token = new_token(home, "soak")
    soak, levels = Soak(home, token, seed), ResourceUsage()
    async with Relay(gateway_url(home)) as relay, Client(relay.url, token) as client:
        await client.ask("What day is it?")  # for each reconnection to find in the history
        for number in range(1, turns + 1):
            if soak.counts["reconnects"] < int(number * _DROPS_A_TURN):
                await _reconnect(relay, client, 0 if soak.counts["reconnects"] else _BLACKOUT_S)
                soak.counts["reconnects"] += 1
            await soak.take_turn(number, client)
            levels.sample(home, names)
            if number % 50 == 0:
                report(turns=number, **soak.counts)
    comparisons = list(levels.compare())
    for comparison in comparisons:
        report(**comparison)
    report(restarts={name: ProcessRecord.read(home, name).starts - 1 for name in names})
    levels.plot(plot)
    return not soak.counts["failed"] and all(one["level"] for one in comparisons)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plot", type=Path, default=Path("build/soak.png"))
    options = parser.parse_args()
    if options.turns < 4:
        parser.error("--turns must be at least 4, as quarters of the run are compared")
    with running() as home:
        level = asyncio.run(_measure(home, options.turns, options.seed, options.plot))
    sys.exit(0 if level else 1)


if __name__ == "__main__":
    main()
