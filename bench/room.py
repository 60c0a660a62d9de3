"""Measures hands-free use of the home in INGLENOOK_HOME, in a simulated room.

    python -m bench.room DATA [TRIAL...] [--half tuning]

The reply is played back into the microphone through a measured impulse response, late and on a
drifting clock, with recorded talkers and noises mixed in. bench/README.md lists DATA's folders.
"""

import argparse
import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path

from bench.simulated import replying, waking
from bench.simulated.corpus import Corpus
from bench.support import running
from common.storage.home import Home
from inglenook.clients import local_client

_HALVES = ("tuning", "held-out")


async def _cancel_timers(home: Home) -> None:
    """A recorded talker may have set one, which would ring on the next trial's devices."""
    async with local_client(home) as client:
        await client.ask("Cancel all timers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("trials", nargs="*", help="by default, all of them")
    parser.add_argument("--half", choices=_HALVES, default="held-out")
    parser.add_argument("--replies", type=int, default=100, help="for the echo trial")
    parser.add_argument("--at-once", type=int, default=1, help="rooms, in the echo trial")
    parser.add_argument("--hours", type=float, default=4, help="of audio made for false wakes")
    arguments = parser.parse_args()
    trials: dict[str, Callable[[Home, Corpus], Coroutine[None, None, None]]] = {
        "wake": waking.heard,
        "breath": waking.one_breath,
        "echo": partial(
            replying.answers_itself, replies=arguments.replies, at_once=arguments.at_once
        ),
        "interrupt": replying.interruptions,
        "noise": replying.noisy_replies,
        "waiting": waking.waiting,
        "false": partial(waking.heard_falsely, hours=arguments.hours),
    }
    if unknown := set(arguments.trials) - set(trials):
        parser.error(f"there is no trial {min(unknown)}. Choose from {', '.join(trials)}")
    corpus = Corpus(arguments.data, _HALVES.index(arguments.half))
    with running() as home:
        for name in arguments.trials or trials:
            asyncio.run(_cancel_timers(home))
            asyncio.run(trials[name](home, corpus))


if __name__ == "__main__":
    main()
