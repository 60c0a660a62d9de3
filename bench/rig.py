"""What the benchmarks share: a home of their own, questions to put to it, and their output."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from common.audio import MIC_RATE, SAMPLE_BYTES, VOICE_RATE, Samples, from_pcm, resample, to_pcm
from common.bus.requester import Requester
from common.config import OPTIONAL_SERVICES
from common.config_reader import load_config
from common.home import Home
from common.messages import Speech, Synthesise, Transcribe, Transcript
from common.protocol import MAX_UTTERANCE_S
from common.record import Record
from inglenook.wav import read_speech
from services.gateway.auth.devices import Devices

_SOUNDING = 0.005  # of full scale
# On a slow machine, figures that are said to be Kokoro's would otherwise be Piper's.
_KEEP_KOKORO = {"INGLENOOK_VOICE__SLOWEST_PACE": "3"}


def inglenook(*arguments: str, overrides: Mapping[str, str] | None = None) -> None:
    command = [sys.executable, "-m", "inglenook", *arguments]
    subprocess.run(
        command, check=True, stdout=subprocess.DEVNULL, env={**os.environ, **(overrides or {})}
    )


def report(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def read_clips(folder: Path) -> list[tuple[str, Samples]]:
    """The words and sound of each line of its `manifest.jsonl`."""
    lines = (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        (clip.get("text", ""), from_pcm(read_speech(folder / clip["file"], MAX_UTTERANCE_S)))
        for clip in map(json.loads, lines)
    ]


def new_token(home: Home, name: str) -> str:
    with closing(Devices(home)) as devices:
        return devices.add(name)


def processes_of(home: Home) -> list[psutil.Process]:
    supervisord = psutil.Process(Record.read(home, "supervisord").pid)
    return [supervisord, *supervisord.children(recursive=True)]


async def percent_of_a_core(processes: list[psutil.Process], over_s: float) -> float:
    for process in processes:
        process.cpu_percent()
    await asyncio.sleep(over_s)
    return sum(process.cpu_percent() for process in processes)


def resident_mb(processes: list[psutil.Process]) -> int:
    """Pages that the processes share are counted once for each of them."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return round(total / 1e6)


@contextmanager
def running(overrides: Mapping[str, str] | None = None) -> Iterator[Home]:
    """The home in INGLENOOK_HOME, from `up` to `down`."""
    if "INGLENOOK_HOME" not in os.environ:
        sys.exit("Set INGLENOOK_HOME to a spare folder, so that no family's home is disturbed.")
    inglenook("up", "--detach", overrides={**_KEEP_KOKORO, **(overrides or {})})
    try:
        yield Home.from_env()
    finally:
        inglenook("down")


async def speak(home: Home, text: str, *, which_voice: int = 0) -> bytes:
    """The question in one of the home's stock voices."""
    services = load_config(home.config_file).voice_services
    service = [name for name in services if name not in OPTIONAL_SERVICES][which_voice]
    async with Requester(home, service) as voice:
        return as_question(from_pcm((await voice.call(Synthesise(text=text), Speech)).pcm))


def as_question(voiced: Samples) -> bytes:
    """As a microphone would send it. It ends on its last sounding sample."""
    last = np.flatnonzero(np.abs(voiced) > _SOUNDING)[-1]
    return to_pcm(resample(voiced[:last], VOICE_RATE, MIC_RATE))


def seconds_of(question: bytes) -> float:
    return len(question) / SAMPLE_BYTES / MIC_RATE


async def transcribe(home: Home, sound: bytes) -> str:
    """What Whisper's ordinary path hears in a voice's sound."""
    pcm = to_pcm(resample(from_pcm(sound), VOICE_RATE, MIC_RATE))
    async with Requester(home, "stt") as stt:
        return (await stt.call(Transcribe(pcm=pcm, mode="exact", deadline_s=120), Transcript)).text
