"""The server side of the bus, which every service runs: requests in, replies and heartbeats out."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from common.bus.codec import BadMessage, decode
from common.bus.events import Publisher
from common.bus.jobs import Job, JobQueue
from common.bus.requester import RequestFailed
from common.bus.router import Departure, Peer, Router
from common.bus.sockets import SocketAddress
from common.messages import Message, Priority, Reply, Request
from common.messages.worker import Cancel, CheckHealth, Failure, Heartbeat, Release
from common.runtime.cuda import describe_fatal_error
from common.runtime.errors import UserError
from common.runtime.memory import release_free_memory
from common.storage.home import Home

log = logging.getLogger(__name__)

Q = TypeVar("Q", bound=Request)

HEARTBEAT_S = 1.0
_BUSY_HEARTBEAT_S = 0.5  # so that a stalled job is known of sooner
MAX_JOBS = 64

# A step that takes longer than this is hung, and there is still time to try its request again.
_MIN_STALL_LIMIT_S = 20.0
_STALL_SHARE_OF_DEADLINE = 2 / 3


class Worker:
    """Serves one service's requests on the bus, and publishes its heartbeats.

    Create it once the engine is warm: a service that can be reached counts as ready.
    """

    def __init__(
        self,
        home: Home,
        name: str,
        *,
        finishes_orphans: bool = False,
        remote: SocketAddress | None = None,
    ) -> None:
        """A job is cancelled when its requester disconnects, unless `finishes_orphans`.

        `remote` is a second address to listen on, for another machine.
        """
        self._finishes_orphans = finishes_orphans
        self.name = name
        self.problem: str | None = None  # for `status`
        self.list_warnings: Callable[[], list[str]] = list
        self.refusing = False
        self.count_loads: Callable[[], int] = lambda: 0
        self._router = Router(SocketAddress(home.request_address(name)), *filter(None, [remote]))
        self.events = Publisher(home.event_address(name))
        self._handlers: dict[type[Message], Callable[[Any, Job], Awaitable[Reply]]] = {}
        self._jobs: dict[tuple[Peer, str], tuple[Job, asyncio.Task[None]]] = {}
        self._queues: list[JobQueue] = []
        self._has_worked = True  # the warm-up counts
        self._needed_at = time.monotonic()
        self._fatal: asyncio.Queue[str] = asyncio.Queue()

    def on(self, kind: type[Q], handler: Callable[[Q, Job], Awaitable[Reply]]) -> None:
        """Answers `kind` with a coroutine. Any number run at once."""
        self._handlers[kind] = handler

    def on_blocking(self, kind: type[Q], handler: Callable[[Q, Job], Reply]) -> None:
        """Answers `kind` off the loop, one at a time.

        Background requests have a thread of their own, so that nothing else waits behind one.
        """
        foreground, background = self.new_queue(), self.new_queue()

        async def enqueue(request: Q, job: Job) -> Reply:
            queue = background if request.priority == Priority.BACKGROUND else foreground
            return await queue.run(job, partial(handler, request, job))

        self._handlers[kind] = enqueue

    def new_queue(self) -> JobQueue:
        """Returns a new job queue, whose progress the heartbeat reports."""
        self._queues.append(JobQueue())
        return self._queues[-1]

    def mark_needed(self) -> None:
        """Tells the watchdog that this is no time to recycle a service."""
        self._needed_at = time.monotonic()

    def mark_worked(self) -> None:
        """Has free memory returned to the system at the next idle heartbeat."""
        self._has_worked = True

    async def serve(self, *companions: Coroutine[Any, Any, object]) -> None:
        """Runs until it is cancelled, its engine breaks for good, or one of `companions` fails."""
        log.info("ready")
        try:
            async with asyncio.TaskGroup() as group:
                loops = (self._receive(), self._publish_heartbeats(), *companions)
                tasks = [group.create_task(loop) for loop in loops]
                fault = await self._fatal.get()
                for task in tasks:
                    task.cancel()
            raise UserError(f"{self.name} {fault}")
        finally:
            for _, task in self._jobs.values():
                task.cancel()
            self._router.close()
            self.events.close()

    async def _receive(self) -> None:
        async for event in self._router.events():
            if isinstance(event, Departure):
                for (peer, _), (_, task) in self._jobs.items():
                    if peer.connection == event.connection and not self._finishes_orphans:
                        task.cancel()
                continue
            try:
                self._dispatch(event.peer, decode(event.payload))
            except BadMessage as error:
                self._send(event.peer, "", Failure(code="bad_request", message=str(error)))

    def _dispatch(self, peer: Peer, message: Message) -> None:
        if isinstance(message, Cancel):
            if running := self._jobs.get((peer, message.id)):
                running[1].cancel()
        elif isinstance(message, Release):
            if running := self._jobs.get((peer, message.id)):
                running[0].released.set()
        elif not isinstance(message, Request):
            raise BadMessage(f"{type(message).__name__} is not a request.")
        elif isinstance(message, CheckHealth):
            self._send(peer, message.id, self._heartbeat())
        elif refusal := self._refusal(message):
            self._send(peer, message.id, refusal)
        elif (peer, message.id) not in self._jobs:
            self._start(peer, message)

    def _refusal(self, request: Request) -> Failure | None:
        if self.refusing:
            return Failure(code="failed", message=self.problem or "")
        if type(request) not in self._handlers:
            message = f"{self.name} does not answer {type(request).__name__}."
            return Failure(code="bad_request", message=message)
        if len(self._jobs) >= MAX_JOBS:
            message = f"{self.name} has {MAX_JOBS} requests in hand. Try again in a moment."
            return Failure(code="busy", message=message)
        return None

    def _start(self, peer: Peer, request: Request) -> None:
        loop = asyncio.get_running_loop()

        # Chunks come from any thread. The final reply goes the same way, to keep the order.
        def send(reply: Reply) -> None:
            loop.call_soon_threadsafe(self._send, peer, request.id, reply)

        job, key = Job(request, send), (peer, request.id)

        async def work() -> None:
            if reply := await self._handle(job):
                send(reply)

        def retire(_: object) -> None:
            job.cancel()  # a thread may still be on it
            del self._jobs[key]
            self.mark_worked()
            if request.priority != Priority.BACKGROUND:
                self.mark_needed()

        task = asyncio.create_task(work())
        task.add_done_callback(retire)
        self._jobs[key] = job, task

    async def _handle(self, job: Job) -> Reply | None:
        request = job.request
        try:
            async with asyncio.timeout(request.deadline_s):
                return await self._handlers[type(request)](request, job)
        except TimeoutError:
            message = f"The {self.name} service took too long. See `inglenook status`."
            return Failure(code="expired", message=message)
        except RequestFailed as error:
            return Failure(code=error.code, message=str(error), lost=error.lost)
        except UserError as error:
            return Failure(code="failed", message=str(error))
        except Exception as error:
            about = {"session": request.session, "turn": request.turn}
            log.exception("request failed", extra=about)
            if fault := describe_fatal_error(error):
                # The engine may never work again. Exit, so that the request is retried afresh.
                self._fatal.put_nowait(fault)
                return None
            # Any other error fails only this request.
            cause = f"{self.name} raised {type(error).__name__}."
            return Failure(code="failed", message=f"{cause} See `inglenook logs {self.name}`.")

    def _send(self, peer: Peer, request_id: str, reply: Reply) -> None:
        self._router.send(peer, reply.model_copy(update={"id": request_id}))

    async def _publish_heartbeats(self) -> None:
        while True:
            self.events.publish(self._heartbeat())
            if self._has_worked and not self._jobs:
                self._has_worked = False
                await asyncio.to_thread(release_free_memory)
            await asyncio.sleep(_BUSY_HEARTBEAT_S if self._jobs else HEARTBEAT_S)

    def _heartbeat(self) -> Heartbeat:
        now = time.monotonic()
        running = filter(None, (queue.running for queue in self._queues))
        slowest = min(running, key=lambda job: job.progress_at, default=None)
        deadline_s = slowest.request.deadline_s if slowest else 0
        return Heartbeat(
            service=self.name,
            pid=os.getpid(),
            jobs=len(self._jobs),
            stalled_s=now - slowest.progress_at if slowest else 0,
            patience_s=max(_MIN_STALL_LIMIT_S, _STALL_SHARE_OF_DEADLINE * deadline_s),
            idle_s=0 if self._jobs else now - self._needed_at,
            problem=self.problem,
            warnings=self.list_warnings(),
            refusing=self.refusing,
            loads=self.count_loads(),
        )
