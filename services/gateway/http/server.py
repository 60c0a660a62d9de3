"""The listening socket, and uvicorn on it."""

import errno
import socket
from collections.abc import Generator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import uvicorn
from starlette.types import ASGIApp

from common.config import GatewaySection
from common.errors import UserError

# Up to this size an oversized frame gets an error. Past it, the socket is closed with 1009.
_MAX_FRAME_READ = 32 * 1024 * 1024
_PING_S, _PONG_S = 5.0, 15.0


def listen(section: GatewaySection, last_url: str | None) -> socket.socket:
    # A port that was picked freely is kept over a restart if it can be, since open pages know it.
    if not section.http_port and last_url:
        with suppress(UserError):
            return _listen(section, urlsplit(last_url).port or 0)
    return _listen(section, section.http_port)


def _listen(section: GatewaySection, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in section.host else socket.AF_INET
    try:
        listener = socket.create_server((section.host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            problem = f"Port {port} is in use. Stop the program that has it, or set"
        else:
            problem = f"Cannot listen on port {port} of {section.host} ({error.strerror}). Set"
        raise UserError(f"{problem} gateway.http_port to another (0 picks a free one).") from None
    # asyncio does not set this on a socket that it was given, and small frames would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Generator[None]:
        yield  # SIGTERM ends the process at once, as it does every other service


async def serve_http(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        ws="websockets-sansio",
        ws_max_size=_MAX_FRAME_READ,
        ws_per_message_deflate=False,  # PCM does not compress
        ws_ping_interval=_PING_S,
        ws_ping_timeout=_PONG_S,
        lifespan="off",
        log_config=None,
        access_log=False,  # it would hold sign-in codes
        proxy_headers=False,
        server_header=False,
    )
    await _Server(config).serve([listener])
