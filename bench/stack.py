"""Starts the home in INGLENOOK_HOME, and measures its start, its waits, its memory and its idling.

python -m bench.stack
"""

import asyncio
import statistics
import time

import jiwer
import numpy as np
import psutil

from bench.rig import SOUNDING, inglenook, report, running, speak
from bench.words import plain_words
from common.audio import MIC_RATE, VOICE_RATE, from_pcm, resample, to_pcm
from common.bus.requester import Requester
from common.home import Home
from common.messages import Transcribe, Transcript
from common.record import Record
from inglenook import Reply
from inglenook.cli.access import own_client

_QUESTIONS = (
    "What time is it?",
    "Why do leaves change colour?",
    "What's the date today?",
    "How do bees make honey?",
    "What day is it?",
    "Why is the sea salty?",
    "Can you tell me the time, please?",
    "What do pandas eat?",
    "What day of the week is it today?",
    "Where does the sun go at night?",
)
# Each loads one of the brain's libraries, so that the peak counts them all.
_LOADERS = ("Time in Tokyo", "When is Diwali?", "Feet to meters", "John 11:35")
_ROUNDS = 2
_IDLE_S = 60
_MEMORY_EVERY_S = 0.1


def resident_mb(processes: list[psutil.Process]) -> int:
    """Pages that the processes share are counted once for each of them."""
    return round(sum(process.memory_info().rss for process in processes) / 1e6)


async def transcribe(home: Home, reply: Reply) -> str:
    pcm = to_pcm(resample(from_pcm(reply.pcm), VOICE_RATE, MIC_RATE))
    async with Requester(home, "stt") as stt:
        return (await stt.call(Transcribe(pcm=pcm, mode="exact", deadline_s=120), Transcript)).text


def first_sound_ms(reply: Reply) -> int:
    silence = np.flatnonzero(np.abs(from_pcm(reply.pcm)) > SOUNDING)[0]
    return round((reply.first_audio_ms or 0) + 1000 * int(silence) / VOICE_RATE)


async def converse(home: Home, processes: list[psutil.Process]) -> None:
    questions = [await speak(home, text) for text in _QUESTIONS]
    replies, peak_mb = [], 0
    async with own_client(home) as client:
        for text in (*_LOADERS, "Start over"):
            await client.ask(text)
        for question in questions * _ROUNDS:
            turn = asyncio.create_task(client.ask_aloud(question, live=True))
            while not turn.done():
                peak_mb = max(peak_mb, resident_mb(processes))
                await asyncio.wait([turn], timeout=_MEMORY_EVERY_S)
            replies.append(turn.result())
    report(peak_resident_mb=peak_mb)
    for route in sorted({str(reply.route) for reply in replies}):
        waits = sorted(first_sound_ms(reply) for reply in replies if reply.route == route)
        report(route=route, median_first_sound_ms=statistics.median(waits), each=waits)
    open_ones = [reply for reply in replies if reply.route == "llm"]
    heard = [plain_words(await transcribe(home, reply)) for reply in open_ones]
    errors = jiwer.wer([plain_words(reply.text) for reply in open_ones], heard)
    report(llm_replies=len(open_ones), word_errors=round(errors, 3))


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
        processes = [supervisord, *supervisord.children(recursive=True)]
        asyncio.run(converse(home, processes))
        idle(processes)


if __name__ == "__main__":
    main()
