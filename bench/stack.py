"""Starts the home in INGLENOOK_HOME, and measures its start and its idling.

python -m bench.stack
"""

import asyncio
import time

import psutil

from bench.rig import inglenook, report, resident_mb, running
from common.home import Home
from common.record import Record
from inglenook.cli.access import own_client

# Each loads one of the brain's libraries, or wakes the LLM, so that the memory counts them all.
_LOADERS = ("Time in Tokyo", "When is Diwali?", "Feet to meters", "John 11:35", "Why is snow cold?")
_IDLE_S = 60


async def converse(home: Home) -> None:
    async with own_client(home) as client:
        for text in _LOADERS:
            await client.ask(text)


def idle(processes: list[psutil.Process]) -> None:
    time.sleep(5)
    for process in processes:
        process.cpu_percent()
    time.sleep(_IDLE_S)
    percent = sum(process.cpu_percent() for process in processes)
    report(idle_percent_of_a_core=round(percent, 1), idle_resident_mb=resident_mb(processes))


def main() -> None:
    inglenook("models", "pull", "--missing")
    began = time.monotonic()
    with running() as home:
        report(ready_s=round(time.monotonic() - began, 1))
        supervisord = psutil.Process(Record.read(home, "supervisord").pid)
        asyncio.run(converse(home))
        idle([supervisord, *supervisord.children(recursive=True)])


if __name__ == "__main__":
    main()
