"""The options and helpers that all of our ZeroMQ sockets share."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import zmq
import zmq.asyncio

from common.bus.codec import BadMessage, decode
from common.messages import Message

log = logging.getLogger(__name__)

# Ten minutes of microphone audio fit.
MAX_MESSAGE_BYTES = 32 * 1024 * 1024


class SocketAddress(NamedTuple):
    """An address, and the options that a socket needs for it."""

    address: str
    configure: Callable[[zmq.asyncio.Socket], None] = lambda _: None


def open_socket(kind: int, context: zmq.asyncio.Context | None = None) -> zmq.asyncio.Socket:
    socket = (context or zmq.asyncio.Context.instance()).socket(kind)
    socket.linger = 0
    socket.reconnect_ivl = 50
    socket.maxmsgsize = MAX_MESSAGE_BYTES
    return socket


async def next_message(socket: zmq.asyncio.Socket) -> Message:
    """Returns the next valid message. Invalid ones are logged and skipped."""
    while True:
        *_, payload = await socket.recv_multipart()
        try:
            return decode(payload)
        except BadMessage as error:
            log.warning(str(error))
