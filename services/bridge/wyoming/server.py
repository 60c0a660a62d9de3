"""The Wyoming port. It has no password, so only named addresses get past it."""

import asyncio
import logging
from contextlib import suppress
from ipaddress import ip_address, ip_network

from wyoming.error import Error

from common.config.integrations import BridgeSection, Endpoint
from common.config.settings import LOOPBACK_HOSTS
from common.network.addresses import house_addresses
from common.network.server import listen
from common.runtime.errors import UserError
from common.runtime.process_record import ProcessRecord
from services.bridge.house import House
from services.bridge.wyoming.caller import Caller
from services.bridge.wyoming.wire import MAX_LINE, BadEvent, Wire

log = logging.getLogger(__name__)

MAX_CALLERS = 16
_FIRST_EVENT_S, _NEXT_EVENT_S = 10.0, 60.0
_LINGER_S = 1.0
_OWN = ("127.0.0.1", "::1")


class WyomingServer:
    def __init__(self, house: House, section: BridgeSection) -> None:
        self.url: str | None = None
        self.problem: str | None = None
        self._house = house
        self._section = section
        self._allowed = [ip_network(one) for one in (*_OWN, *section.allow)]
        self._host = section.host if section.allow or section.host in LOOPBACK_HOSTS else _OWN[0]
        self._port = 0
        self._callers = 0
        self._refused = ""

    async def open(self) -> None:
        last_port = ProcessRecord.read(self._house.household.home, "bridge").port
        port = self._section.wyoming_port
        listener = listen(self._host, port, "bridge.wyoming_port", last_port=last_port)
        host, self._port = listener.getsockname()[:2]
        self.url = f"tcp://{Endpoint(host, self._port)}"
        await asyncio.start_server(self._admit, sock=listener, limit=MAX_LINE)

    async def advertise(self) -> None:
        if not self._section.discovery:
            return
        if self._host in LOOPBACK_HOSTS:
            self.problem = "bridge.discovery does nothing until bridge.allow names an address."
            return
        from services.bridge.wyoming.discovery import advertise  # few homes need its library

        name = f"inglenook-{self._house.household.home.id}"
        await advertise(name, lambda: house_addresses(self._host), self._port)

    async def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        wire, peer = Wire(reader, writer), writer.get_extra_info("peername")
        try:
            with suppress(OSError):  # it has gone, or has stopped reading
                if not (peer and any(ip_address(peer[0]) in one for one in self._allowed)):
                    self._note_stranger(peer[0] if peer else "")
                elif self._callers >= MAX_CALLERS:
                    await wire.write(Error(f"{MAX_CALLERS} callers are connected.", "busy"))
                else:
                    await self._serve(wire, reader)
        finally:
            wire.close()

    async def _serve(self, wire: Wire, reader: asyncio.StreamReader) -> None:
        caller, patience_s = Caller(self._house, wire), _FIRST_EVENT_S
        self._callers += 1
        try:
            while event := await wire.read(patience_s):
                await caller.answer(event)
                patience_s = _NEXT_EVENT_S
                await asyncio.sleep(0)  # with a backlog, reading alone never yields
        except UserError as error:
            code = "bad_event" if isinstance(error, BadEvent) else "failed"
            await wire.write(Error(str(error), code))
            # To close on unread bytes would reset the connection, and could lose the error.
            async with asyncio.timeout(_LINGER_S):
                while await reader.read(MAX_LINE):  # noqa: ASYNC110 - it only yields
                    await asyncio.sleep(0)
        finally:
            self._callers -= 1

    def _note_stranger(self, address: str) -> None:
        if address != self._refused:
            self._refused = address
            log.warning(f"Wyoming refused {address}. To let it in, add it to bridge.allow.")
