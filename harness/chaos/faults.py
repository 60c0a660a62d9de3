"""The faults that a chaos run deals, and how each is dealt."""

import asyncio
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import psutil

from common.runtime.process_record import is_alive
from harness.relay import Relay
from harness.stack import Stack

Phase = Literal["idle", "listening", "transcribing", "thinking", "speaking"]
How = Literal["SIGKILL", "SIGSTOP", "drop", "stall"]

PHASES: tuple[Phase, ...] = get_args(Phase)
SOCKET, SUPERVISORD = "socket", "supervisord"
_SIGNALS: tuple[How, ...] = ("SIGKILL", "SIGSTOP")
_CUTS: tuple[How, ...] = ("drop", "stall")
_PAIRS_A_PHASE = 4


@dataclass(frozen=True)
class Blow:
    target: str
    how: How

    def __str__(self) -> str:
        return f"{self.how} {self.target}"


@dataclass(frozen=True)
class Fault:
    phase: Phase
    blows: tuple[Blow, ...]  # dealt at once
    moment: float  # how far into the phase, from 0 to 1


def plan(services: list[str], seed: int) -> Iterator[Fault]:
    """Round after round of every blow in every phase, with some pairs, each round shuffled."""
    chance = random.Random(seed)
    signals = [Blow(name, how) for name in (*services, SUPERVISORD) for how in _SIGNALS]
    singles = [(blow,) for blow in (*signals, *(Blow(SOCKET, how) for how in _CUTS))]
    while True:
        faults = []
        for phase in PHASES:
            pairs = [
                tuple(Blow(name, chance.choice(_SIGNALS)) for name in chance.sample(services, 2))
                for _ in range(_PAIRS_A_PHASE)
            ]
            faults += [Fault(phase, blows, chance.random()) for blows in (*singles, *pairs)]
        chance.shuffle(faults)
        yield from faults


async def deal(stack: Stack, relay: Relay, blow: Blow) -> float | None:
    """Returns the seconds that a freeze went unnoticed."""
    if blow.target == SOCKET:
        (relay.drop if blow.how == "drop" else relay.stall)()
        return None
    process = stack.process(blow.target)
    if process is None:
        raise RuntimeError(f"{blow.target} was not running before its fault.")
    began = time.monotonic()
    if blow.how == "SIGSTOP":
        process.suspend()
        await asyncio.sleep(0.1)
        while _is_frozen(process):  # noqa: ASYNC110 - it is no child, so it cannot be waited for
            await asyncio.sleep(0.02)
        return time.monotonic() - began
    process.kill()
    if blow.target == SUPERVISORD:
        await asyncio.to_thread(stack.json, "up", "--detach")  # as its owner, or systemd, would
    return None


def _is_frozen(process: psutil.Process) -> bool:
    try:
        return is_alive(process) and process.status() == psutil.STATUS_STOPPED
    except psutil.NoSuchProcess:
        return False
