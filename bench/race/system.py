"""Describes a system under test, Inglenook or Pipecat, once it has started."""

import asyncio
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import psutil

from bench.race.tablet import TurnTransport
from bench.support import resident_mb

L = TypeVar("L", bound=TurnTransport, covariant=True)
T = TypeVar("T")

_MEMORY_EVERY_S = 0.1


@dataclass
class RunningSystem(Generic[L]):
    """A started system's connections and processes."""

    transports: Sequence[L]  # one for each device
    processes: list[psutil.Process]
    peak_mb: int = 0

    async def watch(self, work: Coroutine[Any, Any, T]) -> T:
        """Notes the peak of its memory meanwhile."""
        task = asyncio.create_task(work)
        while not task.done():
            self.peak_mb = max(self.peak_mb, resident_mb(self.processes))
            await asyncio.wait([task], timeout=_MEMORY_EVERY_S)
        return task.result()
