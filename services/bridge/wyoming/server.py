"""Listens on the Wyoming port. Wyoming has no passwords, so clients are allowed by address."""

import asyncio
import logging
from contextlib import closing, suppress
from ipaddress import ip_address, ip_network

from wyoming.error import Error

from common.config.integrations import BridgeSection, Endpoint
from common.config.settings import LOOPBACK_HOSTS
from common.network.addresses import lan_addresses
from common.network.server import listen
from common.runtime.errors import UserError
from common.runtime.process_record import ProcessRecord
from services.bridge.context import BridgeContext
from services.bridge.wyoming.connection import MAX_LINE, BadEvent, WyomingConnection
from services.bridge.wyoming.handler import WyomingHandler

log = logging.getLogger(__name__)

MAX_CLIENTS = 16
_FIRST_EVENT_S, _NEXT_EVENT_S = 10.0, 60.0
_LINGER_S = 1.0
_LOOPBACK = ("127.0.0.1", "::1")


class WyomingServer:
    """Accepts connections from allowed addresses, and gives each a `WyomingHandler`."""

    def __init__(self, bridge: BridgeContext, section: BridgeSection) -> None:
        self.url: str | None = None
        self.problem: str | None = None
        self._bridge = bridge
        self._section = section
        self._allowed = [ip_network(one) for one in (*_LOOPBACK, *section.allow)]
        may_use_host = section.allow or section.host in LOOPBACK_HOSTS
        self._host = section.host if may_use_host else _LOOPBACK[0]
        self._port = 0
        self._clients = 0
        self._last_refused = ""

    async def open(self) -> None:
        last_port = ProcessRecord.read(self._bridge.live_config.home, "bridge").port
        port = self._section.wyoming_port
        listener = listen(self._host, port, "bridge.wyoming_port", last_port=last_port)
        host, self._port = listener.getsockname()[:2]
        self.url = f"tcp://{Endpoint(host, self._port)}"
        await asyncio.start_server(self._accept, sock=listener, limit=MAX_LINE)

    async def advertise(self) -> None:
        if not self._section.discovery:
            return
        if self._host in LOOPBACK_HOSTS:
            self.problem = "bridge.discovery does nothing until bridge.allow names an address."
            return
        from services.bridge.wyoming.discovery import advertise  # few homes need its library

        name = f"inglenook-{self._bridge.live_config.home.id}"
        await advertise(name, lambda: lan_addresses(self._host), self._port)

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection, peer = WyomingConnection(reader, writer), writer.get_extra_info("peername")
        with closing(connection), suppress(OSError):  # the client has gone, or stopped reading
            if not (peer and any(ip_address(peer[0]) in one for one in self._allowed)):
                self._log_refusal(peer[0] if peer else "")
            elif self._clients >= MAX_CLIENTS:
                await connection.write(Error(f"{MAX_CLIENTS} callers are connected.", "busy"))
            else:
                await self._serve(connection, reader)

    async def _serve(self, connection: WyomingConnection, reader: asyncio.StreamReader) -> None:
        handler, timeout_s = WyomingHandler(self._bridge, connection), _FIRST_EVENT_S
        self._clients += 1
        try:
            while event := await connection.read(timeout_s):
                await handler.handle(event)
                timeout_s = _NEXT_EVENT_S
                await asyncio.sleep(0)  # with a backlog, reading alone never yields
        except UserError as error:
            code = "bad_event" if isinstance(error, BadEvent) else "failed"
            await connection.write(Error(str(error), code))
            # To close on unread bytes would reset the connection, and could lose the error.
            async with asyncio.timeout(_LINGER_S):
                while await reader.read(MAX_LINE):  # noqa: ASYNC110 - it only yields
                    await asyncio.sleep(0)
        finally:
            self._clients -= 1

    def _log_refusal(self, address: str) -> None:
        if address != self._last_refused:
            self._last_refused = address
            log.warning(f"Wyoming refused {address}. To let it in, add it to bridge.allow.")
