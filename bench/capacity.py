"""Measures how many devices the home in INGLENOOK_HOME can serve, idle or asking at once.

python -m bench.capacity
"""

import asyncio
import io
import os
import statistics
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

import numpy as np
import openai
import soundfile
from openai.types.chat import ChatCompletionUserMessageParam

from bench.support import percent_of_a_core, processes_of, report, running
from common.audio import MIC_RATE, from_pcm, to_pcm
from common.protocol import Mic
from common.storage.home import Home
from harness.speech import speak
from harness.stack import new_token
from inglenook.clients import gateway_url, local_client

_PAGE_RATE = 48_000
_WAITING, _ASKING = (0, 8, 16, 32), (1, 2, 4, 8)
_ROUNDS = 5
_WATCH_S = 15
_BETWEEN_S = 8
_SENTENCE = "The kettle is on, and tea will soon be ready. "


async def _ask_at_once(home: Home, pcm: bytes, devices: int) -> dict[str, object]:
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(local_client(home)) for _ in range(devices)]
        replies = [
            reply
            for _ in range(_ROUNDS)
            for reply in await asyncio.gather(*(one.ask_aloud(pcm, live=True) for one in clients))
        ]
    waits = [one.first_audio_ms or 0 for one in replies if one.route == "clock"]
    return {
        "answered": f"{len(waits)} of {len(replies)}",
        "median_ms": statistics.median(waits),
        "longest_ms": max(waits),
    }


async def _beside_waiting(home: Home, pcm: bytes, devices: int) -> dict[str, object]:
    hiss = to_pcm(np.random.default_rng(1).normal(0, 0.01, 120 * _PAGE_RATE).astype(np.float32))
    async with AsyncExitStack() as stack:
        for _ in range(devices):
            client = await stack.enter_async_context(local_client(home, rate=_PAGE_RATE))
            await client.send(Mic(mode="wake"))
            stack.callback(asyncio.create_task(client.send_live(hiss)).cancel)
        await asyncio.sleep(2)
        percent = round(await percent_of_a_core(processes_of(home), _WATCH_S))
        return {"percent_of_a_core": percent} | await _ask_at_once(home, pcm, 1)


async def _beside_batches(home: Home, pcm: bytes) -> dict[str, object]:
    """Someone asks now and then, while a transcription, a speech and a chat are repeated."""
    soundfile.write(file := io.BytesIO(), from_pcm(pcm * 20), MIC_RATE, format="WAV")
    sdk = openai.AsyncOpenAI(base_url=f"{gateway_url(home)}/v1", api_key=new_token(home, "batch"))
    story: ChatCompletionUserMessageParam = {"role": "user", "content": "Tell me a long story."}
    jobs: list[Callable[[], Awaitable[object]]] = [
        lambda: sdk.audio.transcriptions.create(model="any", file=("a.wav", file.getvalue())),
        lambda: sdk.audio.speech.create(model="any", voice="alloy", input=_SENTENCE * 5),
        lambda: sdk.chat.completions.create(model="any", messages=[story]),
    ]
    done, waits = [0] * len(jobs), []

    async def repeat(at: int) -> None:
        while True:
            await jobs[at]()
            done[at] += 1

    async with sdk, local_client(home) as client, asyncio.TaskGroup() as group:
        running_jobs = [group.create_task(repeat(at)) for at in range(len(jobs))]
        for _ in range(2 * _ROUNDS):
            await asyncio.sleep(_BETWEEN_S)
            waits.append((await client.ask_aloud(pcm, live=True)).first_audio_ms or 0)
        for job in running_jobs:
            job.cancel()
    return {"jobs_done": done, "median_ms": statistics.median(waits), "longest_ms": max(waits)}


async def _measure(home: Home) -> None:
    pcm = await speak(home, "What time is it?")
    for devices in _ASKING:
        report(asking=devices, **await _ask_at_once(home, pcm, devices))
    report(asking=1, batches=3, **await _beside_batches(home, pcm))
    for devices in _WAITING:
        report(waiting=devices, **await _beside_waiting(home, pcm, devices))


def main() -> None:
    settings = {
        "INGLENOOK_VOICE__CHAIN": "piper",
        "INGLENOOK_BRIDGE__OPENAI": "true",
        "INGLENOOK_GATEWAY__MAX_TURNS": str(max(_ASKING)),
    }
    with running(settings) as home:
        os.environ.update(settings)
        asyncio.run(_measure(home))


if __name__ == "__main__":
    main()
