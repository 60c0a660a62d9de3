"""Opens and closes the gateway's HTTP and HTTPS ports."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from starlette.types import ASGIApp

from common.config.settings import LOOPBACK_HOSTS, GatewaySection
from common.messages.gateway import AccessInfo
from common.network.addresses import is_private, lan_addresses, own_names, url_of
from common.network.server import HttpServer, listen
from common.runtime.errors import UserError
from common.runtime.process_record import ProcessRecord
from common.storage.files import write_atomically
from common.storage.home import Home
from services.gateway.network.tls import Tls

log = logging.getLogger(__name__)

_REFRESH_S = 5.0

_Endpoint = tuple[str, str]  # a scheme and an address


class Listeners:
    """The listening servers: loopback HTTP always, and the others once a password is set."""

    def __init__(self, home: Home, section: GatewaySection, may_open: Callable[[], bool]) -> None:
        self.tls = Tls(home, section)
        self.problems: list[str] = []
        self._section = section
        self._may_open = may_open
        last_port = ProcessRecord.read(home, "gateway").port
        host = section.host if section.host in LOOPBACK_HOSTS else LOOPBACK_HOSTS[0]
        self._socket = listen(host, section.http_port, "gateway.http_port", last_port=last_port)
        self._loopback, port = self._socket.getsockname()[:2]
        self.url = url_of("http", self._loopback, port)
        self._ports = {"http": port, "https": section.https_port}
        self._port_file = home.runtime / "https.port"
        self._open: dict[_Endpoint, HttpServer] = {}
        self._refreshing = asyncio.Lock()
        self._serving = asyncio.Event()

    @property
    def access_info(self) -> AccessInfo:
        secure = [host for scheme, host in self._open if scheme == "https"]
        house = [host for host in secure if ("http", host) in self._open]
        return AccessInfo(
            tablet_urls=[url_of("http", host, self._ports["http"]) for host in house],
            https_url=self.secure_url([*house, *secure][0]) if secure else None,
            fingerprint=self.tls.authority.fingerprint if self.tls.authority else None,
            problems=self.problems,
        )

    def secure_url(self, host: str) -> str:
        """Returns the HTTPS URL for a visitor to `host`, using a name that the certificate has."""
        section = self._section
        if section.certificate or not is_private(host):
            fitting = section.names if section.certificate else own_names()
            host = host if host in fitting else next(iter(fitting), host)
        return url_of("https", host, self._ports["https"])

    async def serve(self, app: ASGIApp) -> None:
        self._app = app
        async with asyncio.TaskGroup() as self._servers:
            self._servers.create_task(HttpServer(app).serve([self._socket]))
            self._serving.set()
            while True:
                await self.refresh()
                await asyncio.sleep(_REFRESH_S)

    async def refresh(self) -> None:
        """Brings the servers into line with the password, the addresses and the certificate."""
        await self._serving.wait()
        async with self._refreshing:
            problems: list[str] = []
            wanted = await self._wanted(problems) if self._may_open() else []
            for endpoint in self._open.keys() - wanted:
                self._open.pop(endpoint).closing.set()
            for endpoint in wanted:
                try:  # put back in the order of `wanted`, which has the likeliest first
                    running = self._open.pop(endpoint, None)
                    self._open[endpoint] = running or self._start(*endpoint)
                except UserError as error:
                    problems.append(str(error))
            for problem in set(problems) - set(self.problems):
                log.warning(problem)
            self.problems = list(dict.fromkeys(problems))

    async def _wanted(self, problems: list[str]) -> list[_Endpoint]:
        house = lan_addresses(self._section.host)
        try:
            await asyncio.to_thread(self.tls.renew, [self._loopback, *house])
        except UserError as error:
            problems.append(str(error))
        if not self.tls.is_ready:
            return []
        return [("https", self._loopback), *((s, host) for host in house for s in self._ports)]

    def _start(self, scheme: str, host: str) -> HttpServer:
        last_port = int(self._port_file.read_text()) if self._port_file.exists() else None
        listener = listen(host, self._ports[scheme], f"gateway.{scheme}_port", last_port=last_port)
        if not self._ports[scheme]:
            self._ports[scheme] = listener.getsockname()[1]
            with suppress(OSError):
                write_atomically(self._port_file, str(self._ports[scheme]))
        server = HttpServer(self._app, self.tls.context if scheme == "https" else None)
        self._servers.create_task(server.serve([listener]))
        return server
