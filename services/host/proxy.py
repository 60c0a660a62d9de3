"""Forwards the main machine's requests to this machine's services, and their replies back."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx

from common.bus.jobs import Job
from common.bus.requester import Requester, RequestFailed
from common.hosts.audio_upload import KEPT_S, UploadedWindows
from common.messages import Priority, Reply, Request, host
from common.messages.tts import Speech, SpeechPart, Synthesise
from common.messages.worker import Heartbeat
from common.network.llm_client import is_healthy
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from services.host.voice_mirror import VoiceMirror

_HEALTH_S = 1.0
# A quiet TCP connection may send only four packets before it waits to hear back. A part that fits
# in them can be played while the rest is on its way.
_PART_BYTES = 4_800


@dataclass
class HostProxy:
    """The host service's request handlers."""

    home: Home
    services: Mapping[str, Requester]
    llm: httpx.AsyncClient | None
    mirror: VoiceMirror
    _uploaded: UploadedWindows = field(default_factory=lambda: UploadedWindows(KEPT_S))

    async def report_state(self, _request: host.CheckHost, _: Job) -> host.HostState:
        asked = [one.heartbeat(_HEALTH_S) for one in self.services.values()]
        found = await asyncio.gather(*asked, self._llm_beat())
        beats = {beat.service: beat for beat in found if beat}
        models = {name: ProcessRecord.read(self.home, name).model or "" for name in beats}
        voices = self.mirror.stamps()
        return host.HostState(pid=os.getpid(), beats=beats, models=models, voices=voices)

    async def store_audio(self, request: host.AudioAhead, _: Job) -> host.Taken:
        self._uploaded.add(request.pcm)
        return host.Taken()

    async def expire_audio(self) -> None:
        while True:
            await asyncio.sleep(_HEALTH_S)
            self._uploaded.expire()

    async def transcribe(self, request: host.TranscribeAhead, job: Job) -> Reply:
        return await self.forward(self._uploaded.restore(request), job)

    async def forward(self, request: Request, _: Job) -> Reply:
        return await self._service(request).call(request, Reply)

    async def speak(self, request: Synthesise, job: Job) -> Speech:
        is_awaited = request.stream and request.priority == Priority.URGENT

        def all_but_the_last_part(pcm: bytes) -> bytes:
            while is_awaited and len(pcm) > _PART_BYTES:
                job.emit(SpeechPart(pcm=pcm[:_PART_BYTES]))
                pcm = pcm[_PART_BYTES:]
            return pcm

        def forward_part(part: Reply) -> None:
            if isinstance(part, SpeechPart):
                job.emit(SpeechPart(pcm=all_but_the_last_part(part.pcm)))

        rest = await self._service(request).call(request, Speech, forward_part)
        return Speech(pcm=all_but_the_last_part(rest.pcm))

    async def call_llm(self, request: host.CallLlm, job: Job) -> host.Taken:
        if not self.llm:
            raise RequestFailed("unavailable", "This host runs no llm.")
        url = self.llm.base_url.copy_with(path=request.path)
        headers = {"Content-Type": "application/json"}
        try:
            async with self.llm.stream(
                request.method, url, content=request.body, headers=headers
            ) as response:
                job.emit(host.LlmBytes(status=response.status_code, data=b""))
                async for data in response.aiter_bytes():
                    job.emit(host.LlmBytes(status=response.status_code, data=data))
        except httpx.HTTPError as error:
            lost = None if isinstance(error, httpx.ConnectError) else "llm"
            raise RequestFailed("unavailable", "The host's llm has stopped.", lost) from None
        return host.Taken()

    def _service(self, request: Request) -> Requester:
        if request.to not in self.services:
            raise RequestFailed("unavailable", f"This host runs no {request.to}.")
        return self.services[request.to]

    async def _llm_beat(self) -> Heartbeat | None:
        if self.llm and await is_healthy(self.llm):
            return Heartbeat(service="llm", pid=0, jobs=0, stalled_s=0)
        return None
