"""One service on this machine and on any hosts, asked as if it were one."""

import asyncio
import logging
from collections.abc import Callable
from typing import TypeVar

from common.bus.requester import Requester, RequestFailed
from common.hosts.load_balancer import LoadBalancer, Place
from common.hosts.pool import Host, HostPool
from common.messages import Reply, Request
from common.messages.stt import Transcribe
from common.messages.tts import Convert, PrepareVoice, Synthesise
from common.messages.worker import Heartbeat

log = logging.getLogger(__name__)

R = TypeVar("R", bound=Reply)


class Replicas:
    def __init__(self, local: Requester, fleet: HostPool, usual_voice: str = "") -> None:
        """`usual_voice` is what a request with none means here, which a host cannot know."""
        self.service = local.service
        self._local = local
        self._fleet = fleet
        self._usual_voice = usual_voice
        self._load = LoadBalancer()

    @property
    def is_connected(self) -> bool:
        return self._local.is_connected or bool(self._fleet.serving(self.service))

    async def heartbeat(self, within_s: float) -> Heartbeat | None:
        hosts = self._fleet.serving(self.service)
        return hosts[0].beat(self.service) if hosts else await self._local.heartbeat(within_s)

    def send_ahead(self, pcm: bytes) -> None:
        if host := self._places(Request())[0]:
            host.send_ahead(pcm)

    async def call(
        self,
        request: Request,
        expect: type[R],
        on_chunk: Callable[[Reply], None] | None = None,
        release: asyncio.Event | None = None,
    ) -> R:
        """If one fails before any of its reply has been passed on, the next is asked."""
        has_begun = False

        def forward(chunk: Reply) -> None:
            nonlocal has_begun
            has_begun = True
            if on_chunk:
                on_chunk(chunk)

        async def ask(place: Place) -> R:
            link = place.link if place else self._local
            asked = self._for(place, request) if place else request
            with self._load.working(place, request.priority):
                return await link.call(asked, expect, forward, release)

        *better, last = self._places(request)
        for place in better:
            try:
                return await ask(place)
            except RequestFailed as fault:
                if has_begun or fault.code == "expired":
                    raise
                log.info("replica passed over", extra={"reason": str(fault)})
        return await ask(last)

    def _places(self, request: Request) -> list[Place]:
        hosts = [one for one in self._fleet.serving(self.service) if self._suits(one, request)]
        return self._load.rank([*hosts, None] if self._local.is_connected or not hosts else hosts)

    def _suits(self, host: Host, request: Request) -> bool:
        if isinstance(request, Synthesise | Convert) and self.service != "tts_piper":
            voice = request.voice or self._usual_voice
            return not voice or voice in host.voices
        return not isinstance(request, PrepareVoice)  # each host is stocked separately

    def _for(self, host: Host, request: Request) -> Request:
        if isinstance(request, Transcribe):
            request = host.sent_ahead.shorten(request)
        elif isinstance(request, Synthesise):
            request = request.model_copy(update={"voice": request.voice or self._usual_voice})
        return request.model_copy(update={"to": self.service})
