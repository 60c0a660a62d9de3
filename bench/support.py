"""Helpers that the benchmarks share, to start a home, measure its load and print results."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from common.audio import Samples, from_pcm
from common.protocol import MAX_UTTERANCE_S
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from harness.stack import COMMAND, Stack
from inglenook.wav import read_speech

# On a slow machine, figures that are said to be Kokoro's would otherwise be Piper's.
_KEEP_KOKORO = {"INGLENOOK_VOICE__SLOWEST_PACE": "3"}


def pull_models(home: Home) -> None:
    """Downloads missing models with progress shown, which `up` would hide here."""
    command = [*COMMAND, "models", "pull", "--missing"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=Stack(home).env)


def report(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def read_clips(folder: Path) -> list[tuple[str, Samples]]:
    """The words and sound of each line of its `manifest.jsonl`."""
    lines = (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        (clip.get("text", ""), from_pcm(read_speech(folder / clip["file"], MAX_UTTERANCE_S)))
        for clip in map(json.loads, lines)
    ]


def processes_of(home: Home) -> list[psutil.Process]:
    supervisord = psutil.Process(ProcessRecord.read(home, "supervisord").pid)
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
    """Runs the home in INGLENOOK_HOME for the length of the block."""
    if "INGLENOOK_HOME" not in os.environ:
        sys.exit("Set INGLENOOK_HOME to a spare folder, so that no family's home is disturbed.")
    stack = Stack(Home.from_env(), {**os.environ, **_KEEP_KOKORO, **(overrides or {})})
    with stack.up():
        yield stack.home
