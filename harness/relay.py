"""Relays TCP connections on loopback, so that tests can drop or stall them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit


@dataclass(eq=False)
class _Pair:
    near: asyncio.StreamWriter
    far: asyncio.StreamWriter
    stalled: bool

    def abort(self) -> None:
        self.near.transport.abort()
        self.far.transport.abort()


class Relay:
    """A TCP proxy in front of one port, used as an async context manager."""

    def __init__(self, gateway_url: str, *, records: bool = False) -> None:
        self.seen = bytearray() if records else None
        self.blackout = False  # while it is set, new connections are stalled from their start
        self.connections = 0  # that have been made to it
        self._port = urlsplit(gateway_url).port
        self._pairs: set[_Pair] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        self.drop()

    def drop(self) -> None:
        for pair in self._pairs:
            pair.abort()

    def stall(self) -> None:
        """Nothing more passes on the open connections, and neither end is told, even of a close."""
        for pair in self._pairs:
            pair.stalled = True

    async def _serve(self, near: asyncio.StreamReader, to_near: asyncio.StreamWriter) -> None:
        self.connections += 1
        try:
            far, to_far = await asyncio.open_connection("127.0.0.1", self._port)
        except OSError:
            to_near.transport.abort()
            return
        pair = _Pair(to_near, to_far, self.blackout)
        self._pairs.add(pair)
        await asyncio.gather(self._carry(pair, near, to_far), self._carry(pair, far, to_near))
        pair.abort()
        self._pairs.remove(pair)

    async def _carry(
        self, pair: _Pair, source: asyncio.StreamReader, sink: asyncio.StreamWriter
    ) -> None:
        with suppress(OSError):
            while data := await source.read(65536):
                if self.seen is not None:
                    self.seen += data
                if not pair.stalled:
                    sink.write(data)
                    await sink.drain()
        if not pair.stalled:
            sink.close()
