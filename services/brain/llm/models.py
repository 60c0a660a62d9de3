"""The language models that can answer: this machine's, and any host's."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from common.bus.requester import RequestFailed
from common.config.settings import LlmSection
from common.hosts.load_balancer import LoadBalancer, Place
from common.hosts.pool import Host, HostPool
from common.messages import Priority
from common.models.catalogue import catalogue
from services.brain.llm.chat import Chat
from services.brain.llm.converse import Converser
from services.brain.llm.tunnel import Tunnel


def sentence_limit(model: str | None) -> int | None:
    return next((entry.max_sentences for entry in catalogue()["llm"] if entry.name == model), None)


class Models:
    def __init__(self, local: Converser, fleet: HostPool, section: LlmSection) -> None:
        self.local = local
        self._fleet = fleet
        self._is_bundled_here = not section.url
        self._section = LlmSection(tools=section.tools)  # a host's server is always the bundled one
        self._hosted: dict[Host, tuple[str, Converser]] = {}
        self._load = LoadBalancer()
        self._failed: set[Place] = set()

    @property
    def has_host(self) -> bool:
        return bool(self._fleet.serving("llm"))

    @property
    def next_is_bundled(self) -> bool:
        """Whether `least_busy` would now choose a server of our own, and not `llm.url`."""
        return self._is_bundled_here or self._next_place() is not None

    @contextmanager
    def least_busy(self, priority: Priority) -> Iterator[Converser]:
        place = self._next_place()
        try:
            with self._load.working(place, priority):
                yield self._converser_of(place) if place else self.local
        except RequestFailed:
            self._failed = {place}
            raise
        self._failed = set()

    def _next_place(self) -> Place:
        """One that was away for a request is passed over for that request's next try."""
        places = self._load.rank([*self._fleet.serving("llm"), None])
        return next((one for one in places if one not in self._failed), places[0])

    def _converser_of(self, host: Host) -> Converser:
        model = host.state.models.get("llm", "") if host.state else ""
        self._hosted = {one: kept for one, kept in self._hosted.items() if one in self._fleet.hosts}
        if host not in self._hosted or self._hosted[host][0] != model:
            http = httpx.AsyncClient(base_url="http://localhost/v1", transport=Tunnel(host.link))
            chat = Chat(http, self._section)
            self._hosted[host] = model, Converser(chat, lambda: sentence_limit(model))
        return self._hosted[host][1]
