"""Measures how often each system takes a pause for the end of the turn.

    python -m bench.race.pausing FOLDER

The folder has a `manifest.jsonl` with a `file` on each line. A clip is cut off if the turn closes
before its last speech ends. Each is sent in real time, and its answer is not waited for.
"""

import argparse
import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from bench.race.inglenook_system import start_inglenook
from bench.race.pipecat_system import FOLDER, Pipecat
from bench.race.tablet import TurnTransport, speak
from bench.support import read_clips, report
from common.audio import to_pcm
from common.audio.silero import Silero
from common.storage.home import Home
from harness.speech import seconds_of


async def is_cut_off(
    transport: TurnTransport, closing: Callable[[], Awaitable[None]], clip: bytes
) -> bool:
    await transport.begin()
    began = time.monotonic()
    speaking = asyncio.create_task(speak(transport, clip, began))
    await closing()
    early = time.monotonic() < began + seconds_of(clip)
    speaking.cancel()
    return early


async def run(folder: Path) -> None:
    silero = Silero()
    clips = [to_pcm(sound[: silero.find_speech(sound).end]) for _, sound in read_clips(folder)]
    async with start_inglenook(1) as system:
        cut = [
            await is_cut_off(system.transports[0], system.transports[0].closing, one)
            for one in clips
        ]
    report(contender="Inglenook", clips=len(clips), cut_off=_places(cut))
    pipecat = Pipecat(FOLDER, Home.from_env())
    pipecat.install()
    async with pipecat.start(1, tuned=False, answers=False) as system:
        cut = [
            await is_cut_off(system.transports[0], system.transports[0].closing, one)
            for one in clips
        ]
    report(contender="Pipecat, defaults", clips=len(clips), cut_off=_places(cut))


def _places(cut: list[bool]) -> list[int]:
    return [line for line, was_cut in enumerate(cut, 1) if was_cut]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    asyncio.run(run(parser.parse_args().folder))
