"""Publishes and subscribes to events. An event may be lost, so nothing may depend on one alone."""

import asyncio
from collections.abc import AsyncGenerator
from typing import TypeVar

import zmq

from common.bus.codec import encode
from common.bus.sockets import next_message, open_socket
from common.messages import Message

M = TypeVar("M", bound=Message)


class Publisher:
    """A service's PUB socket. Each event's topic is its class name."""

    def __init__(self, address: str) -> None:
        self._socket = open_socket(zmq.PUB)
        self._socket.bind(address)

    def publish(self, message: Message) -> None:
        # PUB drops instead of blocking, so the send is done by the time that it returns.
        self._socket.send_multipart([type(message).__name__.encode(), encode(message)])

    def close(self) -> None:
        self._socket.close()


async def subscribe(address: str, kind: type[M]) -> AsyncGenerator[M]:
    with open_socket(zmq.SUB) as socket:
        socket.subscribe(kind.__name__)
        socket.connect(address)
        while True:
            message = await next_message(socket)
            if isinstance(message, kind):
                yield message
            await asyncio.sleep(0)  # with a backlog, recv alone never yields to other tasks
