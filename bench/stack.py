"""Starts the home in INGLENOOK_HOME, and measures its start and its idling.

python -m bench.stack
"""

import asyncio
import time

import psutil

from bench.support import percent_of_a_core, processes_of, pull_models, report, resident_mb, running
from common.storage.home import Home
from inglenook.clients import local_client

# Each loads one of the brain's libraries, or wakes the LLM, so that the memory counts them all.
_LOADERS = ("Time in Tokyo", "When is Diwali?", "Feet to meters", "John 11:35", "Why is snow cold?")
_IDLE_S = 60


async def converse(home: Home) -> None:
    async with local_client(home) as client:
        for text in _LOADERS:
            await client.ask(text)


async def idle(processes: list[psutil.Process]) -> None:
    await asyncio.sleep(5)
    percent = await percent_of_a_core(processes, _IDLE_S)
    report(idle_percent_of_a_core=round(percent, 1), idle_resident_mb=resident_mb(processes))


def main() -> None:
    pull_models(Home.from_env())
    began = time.monotonic()
    with running() as home:
        report(ready_s=round(time.monotonic() - began, 1))
        asyncio.run(converse(home))
        asyncio.run(idle(processes_of(home)))


if __name__ == "__main__":
    main()
