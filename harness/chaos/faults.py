"""Plans the faults of a chaos run, and injects them."""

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
class Injection:
    """One signal to a process, or one cut of the client's connection."""

    target: str
    how: How

    def __str__(self) -> str:
        return f"{self.how} {self.target}"


@dataclass(frozen=True)
class Fault:
    """One or more injections, at a moment in a turn."""

    phase: Phase
    injections: tuple[Injection, ...]  # made at the same moment
    moment: float  # how far into the phase, from 0 to 1


def plan(services: list[str], seed: int) -> Iterator[Fault]:
    """Yields shuffled rounds of every injection in every phase, plus some pairs."""
    chance = random.Random(seed)
    signals = [Injection(name, how) for name in (*services, SUPERVISORD) for how in _SIGNALS]
    singles = [(injection,) for injection in (*signals, *(Injection(SOCKET, how) for how in _CUTS))]
    while True:
        faults = []
        for phase in PHASES:
            pairs = [
                tuple(
                    Injection(name, chance.choice(_SIGNALS)) for name in chance.sample(services, 2)
                )
                for _ in range(_PAIRS_A_PHASE)
            ]
            faults += [
                Fault(phase, injections, chance.random()) for injections in (*singles, *pairs)
            ]
        chance.shuffle(faults)
        yield from faults


async def inject(stack: Stack, relay: Relay, injection: Injection) -> float | None:
    """Carries out an injection. For a freeze, returns the seconds that it went unnoticed."""
    if injection.target == SOCKET:
        (relay.drop if injection.how == "drop" else relay.stall)()
        return None
    process = stack.process(injection.target)
    if process is None:
        raise RuntimeError(f"{injection.target} was not running before its fault.")
    began = time.monotonic()
    if injection.how == "SIGSTOP":
        process.suspend()
        await asyncio.sleep(0.1)
        while _is_frozen(process):  # noqa: ASYNC110 - it is no child, so it cannot be waited for
            await asyncio.sleep(0.02)
        return time.monotonic() - began
    process.kill()
    if injection.target == SUPERVISORD:
        await asyncio.to_thread(stack.json, "up", "--detach")  # as its owner, or systemd, would
    return None


def _is_frozen(process: psutil.Process) -> bool:
    try:
        return is_alive(process) and process.status() == psutil.STATUS_STOPPED
    except psutil.NoSuchProcess:
        return False
