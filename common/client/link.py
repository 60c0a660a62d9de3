"""The client's connection to the gateway. It reconnects by itself, and resumes its session."""

import asyncio
import math
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from common import protocol
from common.client.resend_buffer import Incoming, Outgoing, ResendBuffer
from common.protocol import Hello, Ping, Pong, Ready, ReplyAudio
from common.runtime.errors import UserError

_CLOSE_S = 2.0
_FIRST_RETRY_S, _LAST_RETRY_S = 0.1, 3.0
_RETRY_OF_OUTAGE = 0.1  # of the outage so far, so a short restart is noticed quickly


@dataclass(frozen=True)
class LinkTimeouts:
    """The time between pings, and the silence after which a connection counts as dead."""

    ping_s: float = 1.0  # during a turn
    dead_s: float = 5.0
    idle_ping_s: float = 5.0
    idle_dead_s: float = 15.0
    handshake_s: float = 5.0


class ClientError(UserError):
    """The gateway refused a frame, or could not be reached (`code` is then `disconnected`)."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class GatewayConnection:
    """A WebSocket to the gateway that pings, reconnects, and resends what was lost."""

    def __init__(
        self, address: str, hello: Hello, patience_s: float | None, timeouts: LinkTimeouts
    ) -> None:
        self.next_turn = 0
        self._address = address
        self._hello = hello
        self._patience_s = patience_s
        self._timeouts = timeouts
        self._resend_buffer = ResendBuffer(hello.rate, hello.resume)
        self._socket: ClientConnection | None = None
        self._sending = asyncio.Lock()
        self._inbox: asyncio.Queue[Incoming | None] = asyncio.Queue()
        self._pings: deque[bool] = deque()  # for each with no pong yet, whether the caller sent it
        self._silent_s = 0.0
        self._error: ClientError | None = None

    @property
    def session(self) -> str:
        return self._resend_buffer.session or ""

    async def open(self) -> None:
        await self._connect_within(self._patience_s or 0)
        self._tasks = [
            asyncio.create_task(work) for work in (self._read_and_reconnect(), self._ping_loop())
        ]

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._fail(ClientError("disconnected", "This client has been closed."))
        if self._socket:
            await self._socket.close()

    async def send(self, frame: Outgoing) -> None:
        """Sends a frame. While disconnected, what matters is kept to be sent later."""
        async with self._sending:
            if self._error:
                raise self._error
            if isinstance(frame, Ping):
                self._pings.append(True)
            await self._write(self._resend_buffer.on_send(frame))

    async def receive(self) -> Incoming:
        if frame := await self._inbox.get():
            return frame
        self._inbox.put_nowait(None)
        assert self._error
        raise self._error

    async def _read_and_reconnect(self) -> None:
        patience_s = math.inf if self._patience_s is None else self._patience_s
        try:
            while self._socket:
                await self._read(self._socket)
                self._socket = None
                self._inbox.put_nowait(await self._connect_within(patience_s))
        except ClientError as fault:
            self._fail(fault)
        except protocol.BadFrame as fault:
            self._fail(ClientError(fault.code, f"The gateway sent a bad frame. {fault}"))

    async def _read(self, socket: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            while True:
                frame, self._silent_s = await _next_frame(socket), 0
                self._resend_buffer.on_receive(frame)
                if not isinstance(frame, Pong) or (self._pings and self._pings.popleft()):
                    self._inbox.put_nowait(frame)
        if socket.close_code == protocol.CLOSE_REPLACED:
            raise ClientError("replaced", "This session was resumed on another socket.")

    async def _ping_loop(self) -> None:
        # Ticks are counted, not timed, so that a blocked event loop does not look like silence.
        since_ping_s, timeouts = 0.0, self._timeouts
        while True:
            await asyncio.sleep(timeouts.ping_s)
            is_idle = self._resend_buffer.turn is None
            ping_s = timeouts.idle_ping_s if is_idle else timeouts.ping_s
            dead_s = timeouts.idle_dead_s if is_idle else timeouts.dead_s
            since_ping_s += timeouts.ping_s
            self._silent_s += timeouts.ping_s if self._pings else 0
            if self._socket and self._silent_s >= dead_s:
                self._socket.transport.abort()
            elif self._socket and since_ping_s >= ping_s:
                since_ping_s = 0
                self._pings.append(False)
                with suppress(TimeoutError):  # a dead connection's buffer may be full
                    async with asyncio.timeout(_FIRST_RETRY_S):
                        await self._write(Ping())

    async def _connect_within(self, seconds: float) -> Ready:
        began = time.monotonic()
        while True:
            try:
                return await self._connect()
            except (OSError, WebSocketException) as error:
                cause = f"Could not connect to {self._address} ({str(error) or 'no answer'})."
                fault = ClientError("disconnected", f"{cause} See `inglenook status`.")
            except ClientError as refusal:
                if refusal.code != protocol.BUSY:  # no other refusal passes with time
                    raise
                fault = refusal
            if (outage_s := time.monotonic() - began) >= seconds:
                raise fault
            retry_s = max(_RETRY_OF_OUTAGE * outage_s, _FIRST_RETRY_S)
            await asyncio.sleep(min(retry_s, _LAST_RETRY_S))

    async def _connect(self) -> Ready:
        socket = await connect(
            self._address,
            compression=None,
            proxy=None,
            ping_interval=None,
            open_timeout=self._timeouts.handshake_s,
            close_timeout=_CLOSE_S,
            max_queue=None,  # or closing would wait behind frames that no one is reading
        )
        resume_point = self._resend_buffer.resume_point
        try:
            await socket.send(self._hello.model_copy(update={"resume": resume_point}).to_json())
            async with asyncio.timeout(self._timeouts.handshake_s):
                ready = await _await_ready(socket)
        except BaseException:
            socket.transport.abort()
            raise
        async with self._sending:
            self._socket, self._silent_s = socket, 0
            self.next_turn = max(self.next_turn, ready.next_turn)
            # The first ping tells the gateway that silence from this client means it is gone.
            self._pings = deque([*filter(None, self._pings), False])
            pings = [Ping() for _ in self._pings]
            for frame in [*pings, *self._resend_buffer.on_ready(ready, resume_point)]:
                await self._write(frame)
        return ready

    async def _write(self, frame: Outgoing) -> None:
        if self._socket:
            with suppress(ConnectionClosed):  # the reader finds it too, and reconnects
                await self._socket.send(frame if isinstance(frame, bytes) else frame.to_json())

    def _fail(self, fault: ClientError) -> None:
        self._error = self._error or fault
        self._inbox.put_nowait(None)


async def _await_ready(socket: ClientConnection) -> Ready:
    while not isinstance(frame := await _next_frame(socket), Ready):
        if isinstance(frame, protocol.Error):
            raise ClientError(frame.code, frame.message)
    return frame


async def _next_frame(socket: ClientConnection) -> Incoming:
    while True:
        data = await socket.recv()
        if isinstance(data, bytes):
            return ReplyAudio.from_bytes(data)
        if frame := protocol.parse(data, protocol.SERVER_FRAMES):
            return frame
