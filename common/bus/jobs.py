"""A request that a worker is handling, and the queue in which it waits for the model."""

import asyncio
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from common.messages import Chunk, Request

T = TypeVar("T")


class JobCancelled(Exception):
    """Raised inside a handler whose result is no longer wanted."""


class Job:
    """One request being handled, with its progress and cancellation. Any thread may use it."""

    def __init__(self, request: Request, send: Callable[[Chunk], object] = lambda _: None) -> None:
        self.request = request
        self.progress_at = time.monotonic()
        self._send = send
        self._cancelled = threading.Event()
        self._interrupt: Callable[[], None] | None = None
        self.released = asyncio.Event()  # see `Request.held`; use only on the loop's thread
        if not request.held:
            self.released.set()

    def emit(self, chunk: Chunk) -> None:
        self.checkpoint()
        self._send(chunk)

    def checkpoint(self) -> None:
        """Records progress, and stops the handler here if the job was cancelled."""
        if self._cancelled.is_set():
            raise JobCancelled
        self.progress_at = time.monotonic()

    def on_cancel(self, interrupt: Callable[[], None]) -> None:
        """Registers a way to stop native code, which never reaches a checkpoint."""
        self._interrupt = interrupt
        self.checkpoint()

    def cancel(self) -> None:
        self._cancelled.set()
        if self._interrupt:
            self._interrupt()


@dataclass(eq=False)
class _Task:
    job: Job
    steps: Generator[None, None, Any]
    rank: Callable[[], float]
    result: Future[Any]


class JobQueue:
    """One thread that runs blocking work, most urgent first and then in order of arrival."""

    def __init__(self) -> None:
        self.running: Job | None = None  # until its step ends, even if it was cancelled
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._tasks: list[_Task] = []
        self._lock = threading.Lock()

    @property
    def has_waiting(self) -> bool:
        return len(self._tasks) > 1

    async def run(self, job: Job, work: Callable[[], T]) -> T:
        def one_step() -> Generator[None, None, T]:
            yield from ()
            return work()

        return await self.run_in_steps(job, one_step(), lambda: job.request.priority)

    async def run_in_steps(
        self, job: Job, steps: Generator[None, None, T], rank: Callable[[], float]
    ) -> T:
        """Runs a generator. After each step, the work with the lowest `rank` goes next."""
        result: Future[T] = Future()
        with self._lock:
            self._tasks.append(_Task(job, steps, rank, result))
        self._thread.submit(self._run_until_one_ends)
        return await asyncio.wrap_future(result)

    def _run_until_one_ends(self) -> None:
        while True:
            with self._lock:
                task = min(self._tasks, key=lambda one: one.rank())
            if self._step_ends(task):
                with self._lock:
                    self._tasks.remove(task)
                return

    def _step_ends(self, task: _Task) -> bool:
        if not (task.result.running() or task.result.set_running_or_notify_cancel()):
            return True
        try:
            task.job.checkpoint()
            self.running = task.job
            next(task.steps)
            return False
        except StopIteration as end:
            task.result.set_result(end.value)
        except Exception as error:
            task.result.set_exception(error)
        finally:
            self.running = None
        return True
