"""The options that all of our ZeroMQ sockets share."""

import zmq
import zmq.asyncio

# Ten minutes of microphone audio fit.
MAX_MESSAGE_BYTES = 32 * 1024 * 1024


def open_socket(kind: int) -> zmq.asyncio.Socket:
    socket = zmq.asyncio.Context.instance().socket(kind)
    socket.linger = 0
    socket.reconnect_ivl = 50
    socket.maxmsgsize = MAX_MESSAGE_BYTES
    return socket
