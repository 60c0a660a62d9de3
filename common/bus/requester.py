"""The client side of the bus: sends requests to a service and awaits the replies."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Protocol, Self, TypeVar

import zmq
from zmq.utils.monitor import parse_monitor_message

from common.bus.codec import encode
from common.bus.sockets import SocketAddress, next_message, open_socket
from common.messages import Message, Reply, Request
from common.messages.worker import Cancel, CheckHealth, Failure, FailureCode, Heartbeat, Release
from common.runtime.errors import UserError
from common.storage.home import Home

R = TypeVar("R", bound=Reply)

# A new connection comes up within two reconnect intervals if its worker is there.
_CONNECT_S = 0.5
_REMOTE_CONNECT_S = 2.5


class RequestFailed(UserError):
    """Raised when a request fails. `lost` names the service that died with it, if any."""

    def __init__(self, code: FailureCode, message: str, lost: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.lost = lost


class Provider(Protocol):
    """Anything that answers a service's requests, on one machine or several."""

    service: str

    @property
    def is_connected(self) -> bool: ...

    async def call(
        self,
        request: Request,
        expect: type[R],
        on_chunk: Callable[[Reply], None] | None = None,
        release: asyncio.Event | None = None,
    ) -> R: ...

    async def heartbeat(self, within_s: float) -> Heartbeat | None: ...


class Requester:
    """Sends concurrent requests to one service. Cancelling a call cancels its work."""

    def __init__(self, home: Home, service: str, remote: SocketAddress | None = None) -> None:
        """`remote` is the service's address, if it is on another machine."""
        self.service = service
        self._address = remote or SocketAddress(home.request_address(service))
        self._is_remote = remote is not None
        self._inboxes: dict[str, asyncio.Queue[Reply]] = {}
        self._connected = asyncio.Event()

    async def __aenter__(self) -> Self:
        # ZeroMQ looks a name up on the thread that carries all of its context's traffic.
        self._context = zmq.asyncio.Context() if self._is_remote else None
        self._socket = open_socket(zmq.DEALER, self._context)
        self._socket.immediate = 1  # a restarted worker must not inherit stale work
        self._monitor = self._socket.get_monitor_socket(
            zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED
        )
        self._address.configure(self._socket)
        self._socket.connect(self._address.address)
        connect_s = _REMOTE_CONNECT_S if self._is_remote else _CONNECT_S
        self._connect_by = asyncio.get_running_loop().time() + connect_s
        self._tasks = [*map(asyncio.create_task, (self._read(), self._watch_connection()))]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._on_disconnect()
        self._socket.disable_monitor()
        self._monitor.close(linger=0)
        self._socket.close()
        if self._context:
            await asyncio.to_thread(self._context.term)

    @property
    def is_connected(self) -> bool:
        return self._connected.is_set()

    async def call(
        self,
        request: Request,
        expect: type[R],
        on_chunk: Callable[[Reply], None] | None = None,
        release: asyncio.Event | None = None,
    ) -> R:
        """Returns the final reply. A `held` request is released when `release` is set."""
        releasing = None
        request = request.model_copy(update={"id": secrets.token_hex(8)})
        inbox = self._inboxes[request.id] = asyncio.Queue()
        try:
            async with asyncio.timeout(request.deadline_s):
                await self._deliver(request)
                if release and request.held:
                    releasing = asyncio.create_task(self._release(request, release))
                while not (reply := await inbox.get()).last:
                    if on_chunk:
                        on_chunk(reply)
        except TimeoutError:
            self._cancel(request)
            raise self._error("expired", f"took more than {request.deadline_s:g} s") from None
        except asyncio.CancelledError:
            self._cancel(request)
            raise
        finally:
            del self._inboxes[request.id]
            if releasing:
                releasing.cancel()
        if isinstance(reply, Failure):
            raise RequestFailed(reply.code, reply.message, reply.lost)
        if not isinstance(reply, expect):
            raise self._error("failed", f"sent {type(reply).__name__}, not {expect.__name__}")
        return reply

    def tell(self, request: Request) -> bool:
        """Sends without waiting for a connection or a reply. Returns whether it was sent."""
        return self._send_now(request.model_copy(update={"id": secrets.token_hex(8)}))

    async def heartbeat(self, within_s: float) -> Heartbeat | None:
        """Asks for a heartbeat. Returns None if the service is down, loading or frozen."""
        try:
            return await self.call(CheckHealth(deadline_s=within_s), Heartbeat)
        except RequestFailed:
            return None

    async def _deliver(self, request: Request) -> None:
        try:
            async with asyncio.timeout_at(self._connect_by):
                await self._connected.wait()
            # The monitor reports the connection a moment before the socket can use it.
            async with asyncio.timeout(_CONNECT_S):
                await self._socket.send_multipart(_frames(request))
        except TimeoutError:
            raise self._error("unavailable", "is not running") from None

    async def _release(self, request: Request, release: asyncio.Event) -> None:
        await release.wait()
        await self._socket.send_multipart(_frames(Release(id=request.id)))

    def _cancel(self, request: Request) -> None:
        self._send_now(Cancel(id=request.id))  # a worker that is gone has no work to stop

    def _send_now(self, message: Message) -> bool:
        try:
            sending = self._socket.send_multipart(_frames(message), zmq.DONTWAIT)
            asyncio.ensure_future(sending).result()
        except (zmq.ZMQError, asyncio.InvalidStateError):  # the latter if a send is pending
            return False
        return True

    async def _read(self) -> None:
        while True:
            reply = await next_message(self._socket)
            if isinstance(reply, Reply) and reply.id in self._inboxes:
                self._inboxes[reply.id].put_nowait(reply)

    async def _watch_connection(self) -> None:
        while True:
            event = parse_monitor_message(await self._monitor.recv_multipart())["event"]
            if event == zmq.EVENT_HANDSHAKE_SUCCEEDED:
                self._connected.set()
            else:
                self._on_disconnect()

    def _on_disconnect(self) -> None:
        self._connected.clear()
        lost = self._error("unavailable", "stopped before it had answered")
        for inbox in self._inboxes.values():
            inbox.put_nowait(Failure(code=lost.code, message=str(lost), lost=self.service))

    def _error(self, code: FailureCode, what: str) -> RequestFailed:
        return RequestFailed(code, f"The {self.service} service {what}. See `inglenook status`.")


def _frames(message: Message) -> list[bytes]:
    return [b"", encode(message)]  # the empty frame makes a DEALER look like a REQ
