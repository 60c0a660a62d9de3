"""Spreads a service's requests over this machine and any hosts that also run it."""

import asyncio
import logging
from collections.abc import Callable
from typing import TypeVar

from common.bus.requester import Requester, RequestFailed
from common.hosts.load_balancer import LoadBalancer, Replica
from common.hosts.pool import Host, HostPool
from common.messages import Reply, Request
from common.messages.stt import Transcribe
from common.messages.tts import Convert, PrepareVoice, Synthesise
from common.messages.worker import Heartbeat
from common.registry import BASE_VOICE_SERVICE, OPTIONAL_SERVICES

log = logging.getLogger(__name__)

_HAVE_VOICES = (BASE_VOICE_SERVICE, *OPTIONAL_SERVICES)  # a host may lack the one that is wanted

R = TypeVar("R", bound=Reply)


class Replicas:
    """All running copies of one service, behind the interface of a single requester."""

    def __init__(self, local: Requester, host_pool: HostPool, default_voice: str = "") -> None:
        """`default_voice` is filled into requests that name none, since a host cannot know it."""
        self.service = local.service
        self._local = local
        self._host_pool = host_pool
        self._default_voice = default_voice
        self._load = LoadBalancer()

    @property
    def is_connected(self) -> bool:
        return self._local.is_connected or bool(self._host_pool.serving(self.service))

    async def heartbeat(self, within_s: float) -> Heartbeat | None:
        hosts = self._host_pool.serving(self.service)
        return hosts[0].beat(self.service) if hosts else await self._local.heartbeat(within_s)

    def send_ahead(self, pcm: bytes) -> None:
        if host := self._ranked(Request())[0]:
            host.send_ahead(pcm)

    async def call(
        self,
        request: Request,
        expect: type[R],
        on_chunk: Callable[[Reply], None] | None = None,
        release: asyncio.Event | None = None,
    ) -> R:
        """Asks the best replica, and the next if that fails before any reply is passed on."""
        has_begun = False

        def forward(chunk: Reply) -> None:
            nonlocal has_begun
            has_begun = True
            if on_chunk:
                on_chunk(chunk)

        async def ask(place: Replica) -> R:
            requester = place.requester if place else self._local
            asked = self._adapt(place, request) if place else request
            with self._load.working(place, request.priority):
                return await requester.call(asked, expect, forward, release)

        *better, last = self._ranked(request)
        for place in better:
            try:
                return await ask(place)
            except RequestFailed as fault:
                if has_begun or fault.code == "expired":
                    raise
                log.info("replica passed over", extra={"reason": str(fault)})
        return await ask(last)

    def _ranked(self, request: Request) -> list[Replica]:
        serving = self._host_pool.serving(self.service)
        hosts = [one for one in serving if self._can_serve(one, request)]
        return self._load.rank([*hosts, None] if self._local.is_connected or not hosts else hosts)

    def _can_serve(self, host: Host, request: Request) -> bool:
        if isinstance(request, Synthesise | Convert) and self.service in _HAVE_VOICES:
            voice = request.voice or self._default_voice
            return not voice or voice in host.voices
        return not isinstance(request, PrepareVoice)  # VoiceSync prepares the hosts' voices

    def _adapt(self, host: Host, request: Request) -> Request:
        if isinstance(request, Transcribe):
            request = host.sent_ahead.shorten(request)
        elif isinstance(request, Synthesise):
            request = request.model_copy(update={"voice": request.voice or self._default_voice})
        return request.model_copy(update={"to": self.service})
