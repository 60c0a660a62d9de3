"""Kills each voice in turn in the middle of one spoken reply, and times each switch.

    python -m bench.fallback [--runs 10] [--seed 1]

The household's voice must have a clone and an RVC model. A switch's `handover_s` runs from the kill
until the chain has passed the piece on, and its `silence_s` is every gap that the listener then
had, up to the next kill or the reply's end.
"""

import argparse
import asyncio
import random
import statistics
import sys

from bench.support import report, running
from common.storage.home import Home
from harness.chaos.voices import BACKENDS, Fallback, hear_reply


async def _measure(home: Home, runs: int, seed: int) -> bool:
    chance, is_whole = random.Random(seed), True
    switches: list[Fallback] = []
    control, _ = await hear_reply(home, kills=False, chance=chance)
    report(control=control.backends, pieces=len(control.pieces), gaps_s=round(control.gaps_s, 2))
    for _ in range(runs):
        checker, these = await hear_reply(home, kills=True, chance=chance)
        same = checker.text == control.text and not checker.faults and checker.backends == BACKENDS
        report(backends=checker.backends, same_words=same, gaps_s=round(checker.gaps_s, 2))
        is_whole, switches = is_whole and same, [*switches, *these]
    for backend in BACKENDS[:-1]:
        own = [switch for switch in switches if switch.killed == backend]
        handovers = [one.handover_s for one in own if one.handover_s is not None]
        report(
            killed=backend,
            with_a_piece_in_hand=len(handovers),
            handover_s=_spread(handovers),
            silence_s=_spread([one.silence_s for one in own]),
        )
    return is_whole


def _spread(values: list[float]) -> dict[str, float] | None:
    if not values:
        return None
    return {"median": round(statistics.median(values), 3), "longest": round(max(values), 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with running() as home:
        is_whole = asyncio.run(_measure(home, options.runs, options.seed))
    sys.exit(0 if is_whole else 1)


if __name__ == "__main__":
    main()
