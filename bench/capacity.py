"""How many devices the home in INGLENOOK_HOME serves: waiting to be woken, and asking at once.

python -m bench.capacity
"""

import asyncio
import os
import statistics
from contextlib import AsyncExitStack

import numpy as np
import psutil

from bench.rig import report, running, speak
from common.audio import to_pcm
from common.home import Home
from common.protocol import Mic
from common.record import Record
from inglenook.cli.access import own_client

_PAGE_RATE = 48_000
_WAITING, _ASKING = (0, 8, 16, 32), (1, 2, 4, 8)
_ROUNDS = 5
_WATCH_S = 15


async def _ask_at_once(home: Home, pcm: bytes, devices: int) -> dict[str, object]:
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(own_client(home)) for _ in range(devices)]
        replies = [
            reply
            for _ in range(_ROUNDS)
            for reply in await asyncio.gather(*(one.ask_aloud(pcm, live=True) for one in clients))
        ]
    waits = [one.first_audio_ms or 0 for one in replies if one.route == "math"]
    return {
        "answered": f"{len(waits)} of {len(replies)}",
        "median_ms": statistics.median(waits),
        "longest_ms": max(waits),
    }


async def _beside_waiting(home: Home, pcm: bytes, devices: int) -> dict[str, object]:
    supervisord = psutil.Process(Record.read(home, "supervisord").pid)
    processes = [supervisord, *supervisord.children(recursive=True)]
    hiss = to_pcm(np.random.default_rng(1).normal(0, 0.01, 120 * _PAGE_RATE).astype(np.float32))
    async with AsyncExitStack() as stack:
        for _ in range(devices):
            client = await stack.enter_async_context(own_client(home, rate=_PAGE_RATE))
            await client.send(Mic(mode="wake"))
            stack.callback(asyncio.create_task(client.send_live(hiss)).cancel)
        await asyncio.sleep(2)
        for process in processes:
            process.cpu_percent()
        await asyncio.sleep(_WATCH_S)
        percent = round(sum(process.cpu_percent() for process in processes))
        return {"percent_of_a_core": percent} | await _ask_at_once(home, pcm, 1)


async def _measure(home: Home) -> None:
    pcm = await speak(home, "What is seven times eight?")
    for devices in _ASKING:
        report(asking=devices, **await _ask_at_once(home, pcm, devices))
    for devices in _WAITING:
        report(waiting=devices, **await _beside_waiting(home, pcm, devices))


def main() -> None:
    settings = {
        "INGLENOOK_VOICE__CHAIN": "piper",
        "INGLENOOK_GATEWAY__MAX_TURNS": str(max(_ASKING)),
    }
    with running(settings) as home:
        os.environ.update(settings)
        asyncio.run(_measure(home))


if __name__ == "__main__":
    main()
