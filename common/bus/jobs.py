"""A request in a worker's hands, and the queue in which it waits for the model."""

import asyncio
import heapq
import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from common.messages import Chunk, Request

T = TypeVar("T")


class Abandoned(Exception):
    """Unwinds an engine whose result is no longer wanted."""


class Job:
    """A handler's view of its request. It may be used from any thread."""

    def __init__(self, request: Request, send: Callable[[Chunk], object] = lambda _: None) -> None:
        self.request = request
        self.progress_at = time.monotonic()
        self._send = send
        self._cancelled = threading.Event()
        self._interrupt: Callable[[], None] | None = None

    def emit(self, chunk: Chunk) -> None:
        self.checkpoint()
        self._send(chunk)

    def checkpoint(self) -> None:
        """Records progress, and stops the handler here if the job was cancelled."""
        if self._cancelled.is_set():
            raise Abandoned
        self.progress_at = time.monotonic()

    def on_cancel(self, interrupt: Callable[[], None]) -> None:
        """Names the way to stop native code, which reaches no checkpoint."""
        self._interrupt = interrupt
        self.checkpoint()

    def cancel(self) -> None:
        self._cancelled.set()
        if self._interrupt:
            self._interrupt()


class Lane:
    """One thread that runs blocking work, most urgent first and then in order of arrival."""

    def __init__(self) -> None:
        self.running: Job | None = None  # until the thread lets go of it, even if it was cancelled
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._waiting: list[tuple[int, int, Callable[[], None]]] = []
        self._lock = threading.Lock()
        self._arrivals = itertools.count()

    async def run(self, job: Job, work: Callable[[], T]) -> T:
        result: Future[T] = Future()

        def attempt() -> None:
            if not result.set_running_or_notify_cancel():
                return
            try:
                job.checkpoint()
                self.running = job
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)
            finally:
                self.running = None

        with self._lock:
            heapq.heappush(self._waiting, (job.request.priority, next(self._arrivals), attempt))
        self._thread.submit(self._run_most_urgent)
        return await asyncio.wrap_future(result)

    def _run_most_urgent(self) -> None:
        with self._lock:
            *_, attempt = heapq.heappop(self._waiting)
        attempt()
