"""The loop that every service shares: requests in, replies and heartbeats out."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

import zmq

from common.bus.codec import BadMessage, decode, encode
from common.bus.events import Publisher
from common.bus.jobs import Job, Lane
from common.bus.sockets import open_socket
from common.errors import UserError
from common.home import Home
from common.memory import release_free_memory
from common.messages import (
    Cancel,
    CheckHealth,
    Failure,
    Heartbeat,
    Message,
    Priority,
    Reply,
    Request,
)

log = logging.getLogger(__name__)

Q = TypeVar("Q", bound=Request)
Peer = list[bytes]  # the frames that lead a reply back to whoever asked

HEARTBEAT_S = 1.0
MAX_JOBS = 64


class Worker:
    """Make it once the engine is warm: a service that can be reached is a service that is ready."""

    def __init__(self, home: Home, name: str) -> None:
        self.name = name
        self._router = open_socket(zmq.ROUTER)
        self._router.bind(home.request_address(name))
        self.events = Publisher(home.event_address(name))
        self._handlers: dict[type[Message], Callable[[Any, Job], Awaitable[Reply]]] = {}
        self._jobs: dict[tuple[bytes, str], tuple[Job, asyncio.Task[None]]] = {}
        self._has_worked = True  # on its warm-up

    def on(self, kind: type[Q], handler: Callable[[Q, Job], Awaitable[Reply]]) -> None:
        """Answers `kind` with a coroutine. Any number run at once."""

        async def start(request: Q, job: Job) -> Reply:
            job.checkpoint()
            return await handler(request, job)

        self._handlers[kind] = start

    def on_blocking(self, kind: type[Q], handler: Callable[[Q, Job], Reply]) -> None:
        """Answers `kind` off the loop, one at a time.

        Background requests have a thread of their own, so that nothing else waits behind one.
        """
        foreground, background = Lane(), Lane()

        async def enqueue(request: Q, job: Job) -> Reply:
            lane = background if request.priority == Priority.BACKGROUND else foreground
            return await lane.run(job, partial(handler, request, job))

        self._handlers[kind] = enqueue

    async def serve(self, *companions: Coroutine[Any, Any, object]) -> None:
        """Runs until it is cancelled, or until one of `companions` fails."""
        log.info("ready")
        try:
            async with asyncio.TaskGroup() as tasks:
                for work in (self._receive(), self._beat(), *companions):
                    tasks.create_task(work)
        finally:
            for _, task in self._jobs.values():
                task.cancel()
            self._router.close()
            self.events.close()

    async def _receive(self) -> None:
        while True:
            *peer, payload = await self._router.recv_multipart()
            try:
                self._dispatch(peer, decode(payload))
            except BadMessage as error:
                self._send(peer, "", Failure(code="bad_request", message=str(error)))
            await asyncio.sleep(0)  # with a backlog, recv alone never yields to other tasks

    def _dispatch(self, peer: Peer, message: Message) -> None:
        if isinstance(message, Cancel):
            if running := self._jobs.get((peer[0], message.id)):
                running[1].cancel()
        elif not isinstance(message, Request):
            raise BadMessage(f"{type(message).__name__} is not a request.")
        elif isinstance(message, CheckHealth):
            self._send(peer, message.id, self._heartbeat())
        elif type(message) not in self._handlers:
            refusal = f"{self.name} does not answer {type(message).__name__}."
            self._send(peer, message.id, Failure(code="bad_request", message=refusal))
        elif len(self._jobs) >= MAX_JOBS:
            refusal = f"{self.name} has {MAX_JOBS} requests in hand. Try again in a moment."
            self._send(peer, message.id, Failure(code="busy", message=refusal))
        elif (peer[0], message.id) not in self._jobs:
            self._start(peer, message)

    def _start(self, peer: Peer, request: Request) -> None:
        loop = asyncio.get_running_loop()

        # Chunks come from any thread, and the last reply takes the same way so as to follow them.
        def send(reply: Reply) -> None:
            loop.call_soon_threadsafe(self._send, peer, request.id, reply)

        job, key = Job(request, send), (peer[0], request.id)

        async def work() -> None:
            reply = await self._attempt(job)
            send(reply)

        def retire(_: object) -> None:
            job.cancel()  # a thread may still be on it
            del self._jobs[key]
            self._has_worked = True

        task = asyncio.create_task(work())
        task.add_done_callback(retire)
        self._jobs[key] = job, task

    async def _attempt(self, job: Job) -> Reply:
        request = job.request
        try:
            async with asyncio.timeout(request.deadline_s):
                return await self._handlers[type(request)](request, job)
        except TimeoutError:
            message = f"The {self.name} service took too long. See `inglenook status`."
            return Failure(code="expired", message=message)
        except UserError as error:
            return Failure(code="failed", message=str(error))
        except Exception as error:
            # One request's fault is reported to its sender, and must not cost the others theirs.
            log.exception(
                "request failed", extra={"session": request.session, "turn": request.turn}
            )
            message = (
                f"{self.name} raised {type(error).__name__}. See `inglenook logs {self.name}`."
            )
            return Failure(code="failed", message=message)

    def _send(self, peer: Peer, request_id: str, reply: Reply) -> None:
        if not self._router.closed:
            # ROUTER drops instead of blocking, so the send is done by the time that it returns.
            self._router.send_multipart(
                [*peer, encode(reply.model_copy(update={"id": request_id}))]
            )

    async def _beat(self) -> None:
        while True:
            self.events.publish(self._heartbeat())
            if self._has_worked and not self._jobs:
                self._has_worked = False
                await asyncio.to_thread(release_free_memory)
            await asyncio.sleep(HEARTBEAT_S)

    def _heartbeat(self) -> Heartbeat:
        now = time.monotonic()
        stalls = [now - job.progress_at for job, _ in self._jobs.values() if job.progress_at]
        return Heartbeat(
            service=self.name,
            pid=os.getpid(),
            jobs=len(self._jobs),
            stalled_s=max(stalls, default=0),
        )
