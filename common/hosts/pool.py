"""Tracks the hosts in the config, and their health. One that joins or leaves needs no restart."""

import asyncio
from contextlib import suppress

from common.bus.requester import Requester, RequestFailed
from common.config.integrations import Endpoint, HostEntry
from common.config.live import LiveConfig
from common.hosts.audio_upload import TRUSTED_S, UploadedWindows
from common.hosts.keys import KeyPair
from common.messages import Priority
from common.messages.host import AudioAhead, CheckHost, HostState
from common.messages.worker import Heartbeat
from common.runtime.errors import UserError
from common.storage.home import Home

_POLL_S = 1.0
_ANSWER_S = 3.0


class Host:
    """The connection to one host, and the state that it last reported."""

    def __init__(self, home: Home, name: str, entry: HostEntry) -> None:
        self.name = name
        self.entry = entry
        remote = KeyPair.of(home).client_address(Endpoint.parse(entry.address), entry.key)
        self.requester = Requester(home, f"host {name}", remote)
        self.sent_ahead = UploadedWindows(TRUSTED_S)
        self.voices: set[str] = set()  # the names of those that it is ready to speak in
        self._state: HostState | None = None
        self._has_polled = False

    @property
    def state(self) -> HostState | None:
        return self._state if self.requester.is_connected else None

    def beat(self, service: str) -> Heartbeat | None:
        listed = self.state and service in self.entry.services
        return self.state.beats.get(service) if self.state and listed else None

    def serves(self, service: str) -> bool:
        beat = self.beat(service)
        return beat is not None and not beat.refusing

    def send_ahead(self, pcm: bytes) -> None:
        if self.requester.tell(AudioAhead(pcm=pcm, priority=Priority.BACKGROUND)):
            self.sent_ahead.add(pcm)

    def warnings(self) -> list[str]:
        if not self.state:
            away = (
                f"The host {self.name} does not answer at {self.entry.address}. Run `inglenook up` "
                "on it, and check that address and its firewall. If it has a new key, join again."
            )
            return [away] if self._has_polled else []
        return [
            f"{service} is not serving on the host {self.name}. See `inglenook status` there."
            for service in self.entry.services
            if not self.serves(service)
        ]

    async def poll(self) -> None:
        """Asks the host for its state. If it has restarted, forgets what it was sent."""
        state = None
        with suppress(RequestFailed):
            check = CheckHost(deadline_s=_ANSWER_S, priority=Priority.BACKGROUND)
            state = await self.requester.call(check, HostState)
        if not (state and self._state and state.pid == self._state.pid):
            self.sent_ahead, self.voices = UploadedWindows(TRUSTED_S), set()
        self.sent_ahead.expire()
        self._state, self._has_polled = state, True

    async def follow(self) -> None:
        async with self.requester:
            while True:
                await self.poll()
                await asyncio.sleep(_POLL_S)


class HostPool:
    """Keeps a polled `Host` for each entry in the config."""

    def __init__(self, live_config: LiveConfig) -> None:
        self._live_config = live_config
        self._pollers: dict[Host, asyncio.Task[None]] = {}
        self._fault: str | None = None

    @property
    def hosts(self) -> list[Host]:
        return list(self._pollers)

    def serving(self, service: str) -> list[Host]:
        return [host for host in self._pollers if host.serves(service)]

    def warnings(self) -> list[str]:
        own = filter(None, [self._fault])
        return [*own, *(warning for host in self._pollers for warning in host.warnings())]

    async def follow(self) -> None:
        async with asyncio.TaskGroup() as group:
            while True:
                wanted = dict(self._live_config.config().hosts)
                for host in self.hosts:
                    if wanted.get(host.name) == host.entry:
                        del wanted[host.name]
                    else:
                        self._pollers.pop(host).cancel()
                self._fault = None
                try:
                    for name, entry in wanted.items():
                        host = Host(self._live_config.home, name, entry)
                        self._pollers[host] = group.create_task(host.follow())
                except (UserError, OSError) as error:  # this machine can do without them
                    self._fault = f"No host is used, since this home's key is unusable. {error}"
                await asyncio.sleep(_POLL_S)
