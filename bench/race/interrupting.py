"""Measures how soon a tap stops the sound, and the work behind it."""

import asyncio
import time
from collections.abc import Sequence

import psutil

from bench.race.inglenook_system import InglenookTransport
from bench.race.questions import RaceQuestion
from bench.race.system import RunningSystem
from bench.race.tablet import speak
from harness.speech import seconds_of

# From the end of the question, so that they fall in transcription, in the LLM and in the voice.
_MOMENTS_S = (0.2, 0.3, 0.45, 0.6, 0.75, 0.9, 1.1, 1.4, 1.8, 2.5)
_SAMPLE_S = 0.02
_WATCH_S = 1.5
_AT_WORK = 0.5  # of a core, over three samples


async def interrupt(
    running: RunningSystem[InglenookTransport], questions: Sequence[RaceQuestion]
) -> list[tuple[float, float]]:
    """For each tap, the seconds until the turn's last frame and until the cores are free."""
    transport, results = running.transports[0], []
    for question, moment_s in zip(questions, _MOMENTS_S, strict=False):
        await transport.begin()
        speaking = asyncio.create_task(speak(transport, question.pcm, time.monotonic()))
        ending = asyncio.create_task(_end_of(transport))
        await asyncio.sleep(seconds_of(question.pcm) + moment_s)
        speaking.cancel()
        tapped_at = time.monotonic()
        await transport.cancel()
        idle_at = await _end_of_work(running.processes)
        results.append((await ending - tapped_at, idle_at - tapped_at))
    return results


async def _end_of(transport: InglenookTransport) -> float:
    async for _ in transport.answer():
        pass
    return time.monotonic()


async def _end_of_work(processes: list[psutil.Process]) -> float:
    samples = []
    for _ in range(round(_WATCH_S / _SAMPLE_S)):
        samples.append((time.monotonic(), sum(sum(one.cpu_times()[:2]) for one in processes)))
        await asyncio.sleep(_SAMPLE_S)
    busy_until = samples[0][0]
    for (start, before), (end, after) in zip(samples, samples[3:], strict=False):
        if after - before > _AT_WORK * (end - start):
            busy_until = start + min(after - before, end - start)
    return busy_until
