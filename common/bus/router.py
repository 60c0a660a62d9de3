"""A worker's ROUTER socket, which also reports when a requester disconnects."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import dataclass

import zmq
import zmq.asyncio
from zmq.utils.monitor import parse_monitor_message

from common.bus.codec import encode
from common.bus.sockets import SocketAddress, open_socket
from common.messages import Reply
from common.runtime.errors import UserError


@dataclass(frozen=True)
class Peer:
    """A connected requester."""

    route: tuple[bytes, ...]  # the frames that lead a reply back to it
    connection: int


@dataclass(frozen=True)
class ReceivedMessage:
    """A message that a requester has sent, not yet decoded."""

    peer: Peer
    frame: zmq.Frame

    @property
    def payload(self) -> bytes:
        return self.frame.bytes

    @property
    def source(self) -> str:
        """The sender's address. Only for one that came over TCP."""
        return str(self.frame.get("Peer-Address"))


@dataclass(frozen=True)
class Departure:
    """Notice that a requester's connection has closed."""

    connection: int


class Router:
    """Receives requests on one or more addresses, and sends each reply to its requester."""

    def __init__(self, *endpoints: SocketAddress) -> None:
        self._socket = open_socket(zmq.ROUTER)
        self._monitor = self._socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        for endpoint in endpoints:  # each keeps the options that the socket had when it was bound
            endpoint.configure(self._socket)
            try:
                self._socket.bind(endpoint.address)
            except zmq.ZMQError as error:
                self.close()
                raise UserError(
                    f"Cannot listen at {endpoint.address} ({zmq.strerror(error.errno or 0)}). "
                    "Stop the program that has it, or choose another address or port."
                ) from None

    async def events(self) -> AsyncGenerator[ReceivedMessage | Departure]:
        poller = zmq.asyncio.Poller()
        poller.register(self._socket, zmq.POLLIN)
        poller.register(self._monitor, zmq.POLLIN)
        while True:
            has_message = self._socket in dict(await poller.poll())
            frames = await self._socket.recv_multipart(copy=False) if has_message else []
            # Connection numbers are reused, so report disconnections before the next message.
            while await self._monitor.poll(0):
                event = parse_monitor_message(await self._monitor.recv_multipart())
                yield Departure(int(event["value"]))
            if frames:
                *route, payload = frames
                peer = Peer(tuple(frame.bytes for frame in route), int(payload.get(zmq.SRCFD)))
                yield ReceivedMessage(peer, payload)
            await asyncio.sleep(0)  # with a backlog, recv alone never yields to other tasks

    def send(self, peer: Peer, reply: Reply) -> None:
        if not self._socket.closed:
            # ROUTER drops instead of blocking, so the send is done by the time that it returns.
            self._socket.send_multipart([*peer.route, encode(reply)])

    def close(self) -> None:
        self._socket.disable_monitor()
        self._monitor.close(linger=0)
        self._socket.close()
