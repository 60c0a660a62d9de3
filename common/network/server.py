"""Opens a listening socket, and runs uvicorn on it."""

import asyncio
import errno
import socket
import ssl
from collections.abc import Generator
from contextlib import contextmanager, suppress

import uvicorn
from starlette.types import ASGIApp

from common.protocol import MAX_AUDIO_FRAME
from common.runtime.errors import UserError

# Up to this size an oversized frame gets an error. Past it, the socket is closed with 1009.
_MAX_FRAME_READ = 32 * 1024 * 1024
_MAX_FRAME_READ_OVER_TLS = 2 * MAX_AUDIO_FRAME  # where a stranger may be sending it
_PING_S, _PONG_S = 5.0, 15.0


def listen(host: str, port: int, setting: str, *, last_port: int | None = None) -> socket.socket:
    # A port that was picked freely is kept over a restart if it can be, since open pages know it.
    if not port and last_port:
        with suppress(UserError):
            return listen(host, last_port, setting)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            problem = f"Port {port} is in use. Stop the program that has it, or set"
        elif error.errno == errno.EADDRNOTAVAIL:
            key = f"{setting.partition('.')[0]}.host"
            raise UserError(f"This machine has no address {host}. Correct {key}.") from None
        else:
            problem = f"Cannot listen on port {port} of {host} ({error.strerror}). Set"
        raise UserError(f"{problem} {setting} to another (0 picks a free one).") from None
    # asyncio does not set this on a socket that it was given, and small frames would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class HttpServer(uvicorn.Server):
    """A uvicorn server with our limits, which runs until `closing` is set."""

    def __init__(self, app: ASGIApp, tls: ssl.SSLContext | None = None) -> None:
        config = uvicorn.Config(
            app,
            ssl_context_factory=(lambda *_: tls) if tls else None,
            ws="websockets-sansio",
            ws_max_size=_MAX_FRAME_READ_OVER_TLS if tls else _MAX_FRAME_READ,
            ws_per_message_deflate=False,  # PCM does not compress
            ws_ping_interval=_PING_S,
            ws_ping_timeout=_PONG_S,
            lifespan="off",
            log_config=None,
            access_log=False,  # it would hold sign-in codes
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)
        self.closing = asyncio.Event()

    @contextmanager
    def capture_signals(self) -> Generator[None]:
        yield  # SIGTERM ends the process at once, as it does every other service

    async def main_loop(self) -> None:
        await self.closing.wait()  # uvicorn's own wakes ten times a second, for each address
