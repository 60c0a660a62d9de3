"""Sends each host the voices that it may be asked to speak in."""

import asyncio
from pathlib import Path

from common.bus.requester import RequestFailed
from common.hosts.pool import Host, HostPool
from common.messages.host import KeepVoices, PutVoiceFile, Taken
from common.messages.tts import PrepareVoice, VoicePrepared
from common.registry import BASE_VOICE_SERVICE, OPTIONAL_SERVICES
from common.runtime.errors import UserError, one_line
from common.speech.voice_library import FamilyVoice
from services.gateway.voices.manager import VoiceManager

_POLL_S = 0.5
_FAULT_RETRY_S = 30.0
_BLOCK_BYTES = 128 * 1024  # a turn's request waits behind at most this much


class VoiceSync:
    """A background loop that keeps the hosts' voices the same as this machine's."""

    def __init__(self, host_pool: HostPool, manager: VoiceManager) -> None:
        self.warnings: list[str] = []
        self._host_pool = host_pool
        self._library = manager.library
        self._assignments = manager.assignments
        self._default_base = manager.live_config.at_start.base_voice

    async def run(self) -> None:
        while True:
            faults = await asyncio.gather(*map(self._sync, self._host_pool.hosts))
            self.warnings = list(filter(None, faults))
            await asyncio.sleep(_FAULT_RETRY_S if self.warnings else _POLL_S)

    async def _sync(self, host: Host) -> str | None:
        try:
            if host.serves(BASE_VOICE_SERVICE):
                await self._prepare_bases(host)
            if set(host.entry.services) & set(OPTIONAL_SERVICES):
                await self._copy_voices(host)
        except (UserError, OSError) as error:
            if not (isinstance(error, RequestFailed) and error.code == "unavailable"):
                return f"The host {host.name} could not be given a voice. {one_line(error)}."
        return None

    async def _prepare_bases(self, host: Host) -> None:
        bases = {voice.base or self._default_base for voice in self._assignments.in_use()[0]}
        for base in bases - host.voices:
            request = PrepareVoice(voice=base, to=BASE_VOICE_SERVICE)
            await host.requester.call(request, VoicePrepared)
            host.voices.add(base)

    async def _copy_voices(self, host: Host) -> None:
        if not (state := host.state):
            return
        voices = [self._library.get(name) for name in self._library.names()]
        if {voice.stamp for voice in voices} != set(state.voices):
            for voice in (one for one in voices if one.stamp not in state.voices):
                host.voices.discard(voice.name)
                for file in sorted(self._library.folder(voice).rglob("*")):
                    if file.is_file():
                        await self._copy_file(host, voice, file)
            await host.requester.call(KeepVoices(voices=voices), Taken)
            await host.poll()
        host.voices |= {voice.name for voice in voices}

    async def _copy_file(self, host: Host, voice: FamilyVoice, file: Path) -> None:
        path, offset = file.relative_to(self._library.folder(voice)).as_posix(), 0
        with await asyncio.to_thread(file.open, "rb") as stream:
            while data := await asyncio.to_thread(stream.read, _BLOCK_BYTES):
                block = PutVoiceFile(stamp=voice.stamp, path=path, offset=offset, data=data)
                await host.requester.call(block, Taken)
                offset += len(data)
