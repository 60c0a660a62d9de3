"""Moves frames between a WebSocket and its `ClientConnection`."""

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from common.protocol import CLOSE_REFUSED, BadFrame, ReplyAudio
from services.gateway.session.connection import ClientConnection
from services.gateway.session.outbox import Outbox

_HELLO_S = 10.0
_CLOSE_S = 2.0


async def serve_websocket(socket: WebSocket, connection: ClientConnection) -> None:
    await socket.accept()
    outbox = connection.outbox
    work = (_read(socket, connection), _write(socket, outbox), _close_timeout(outbox))
    tasks = [asyncio.create_task(one) for one in work]
    no_hello = asyncio.get_running_loop().call_later(_HELLO_S, _expect_hello, connection)
    try:
        finished, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in finished:
            task.result()
    finally:
        no_hello.cancel()
        for task in tasks:
            task.cancel()
        connection.close()


def _expect_hello(connection: ClientConnection) -> None:
    if not connection.greeted:
        connection.refuse(BadFrame("out_of_order", f"Send hello within {_HELLO_S:g} s."))


async def _read(socket: WebSocket, connection: ClientConnection) -> None:
    while (message := await socket.receive())["type"] == "websocket.receive":
        text = message.get("text")
        await connection.receive(message["bytes"] if text is None else text)
        await asyncio.sleep(0)  # a flood must not starve the other sockets


async def _write(socket: WebSocket, outbox: Outbox) -> None:
    with suppress(WebSocketDisconnect):
        while frame := await outbox.get():
            if isinstance(frame, ReplyAudio):
                await socket.send_bytes(frame.to_bytes())
            else:
                await socket.send_text(frame.to_json())
        await socket.close(outbox.close_code or CLOSE_REFUSED)


async def _close_timeout(outbox: Outbox) -> None:
    """Returns soon after the outbox closes, in case the client never reads its last frames."""
    await outbox.closed.wait()
    await asyncio.sleep(_CLOSE_S)
