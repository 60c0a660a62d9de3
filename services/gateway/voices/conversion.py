"""The link that is Kokoro and then RVC."""

import asyncio
import time

import numpy as np

from common.audio import SAMPLE_BYTES, VOICE_RATE, from_pcm
from common.bus.requester import Provider, RequestFailed
from common.lang.en.phrases import PhraseAudio
from common.messages.tts import Convert, Speech, Synthesise
from common.speech.lengths import seconds_of
from common.speech.voice_library import FamilyVoice
from services.gateway.voices.backends import OnPart, VoiceBackend

_GLANCE_S = 0.05
_RESERVE_S = 1.0  # with less than this left to play, what Kokoro has made so far is converted
_LEAST_PART_S = 1.0
_PAUSE = VOICE_RATE // 25
_PAUSE_LEVEL = 0.1  # of the speech's own


class SourceFailed(RequestFailed):
    """The fault is Kokoro's, and not RVC's."""


class Conversion(VoiceBackend):
    def __init__(self, service: Provider, source: VoiceBackend) -> None:
        super().__init__(service)
        self._source = source

    @property
    def services(self) -> list[Provider]:
        return [self.service, self._source.service]

    async def speak(self, request: Synthesise, voice: FamilyVoice, on_part: OnPart) -> PhraseAudio:
        """A piece is converted whole, unless its listener would be left in silence meanwhile."""
        waiting, sent = bytearray(), b""
        dry_at = time.monotonic() + (request.lead_s if request.paced else np.inf)
        streamed = request.model_copy(update={"stream": True})  # Kokoro's quicker way
        making = asyncio.create_task(
            self._source.speak(streamed, voice, lambda part: waiting.extend(part.pcm))
        )
        try:
            while not (await asyncio.wait([making], timeout=_GLANCE_S))[0]:
                is_needed = request.stream and time.monotonic() > dry_at - _RESERVE_S
                if is_needed and (cut := _last_pause(bytes(waiting))):
                    pcm = await self._convert(bytes(waiting[:cut]), request, voice)
                    del waiting[:cut]
                    on_part(PhraseAudio(self.name, pcm, continues=bool(sent)))
                    sent, dry_at = sent + pcm, max(dry_at, time.monotonic()) + seconds_of(pcm)
        finally:
            if not making.cancel():
                making.exception()  # so that it is not logged as unnoticed
        try:
            waiting += making.result().pcm
        except RequestFailed as error:
            raise SourceFailed(error.code, str(error), error.lost) from None
        rest = await self._convert(bytes(waiting), request, voice)
        self._check(request, sent + rest)
        return PhraseAudio(self.name, rest, continues=bool(sent))

    async def _convert(self, pcm: bytes, request: Synthesise, voice: FamilyVoice) -> bytes:
        origin = request.model_dump(include={"session", "turn", "priority", "deadline_s"})
        made = (await self.service.call(Convert(pcm=pcm, voice=voice.name, **origin), Speech)).pcm
        if pcm and not made:
            raise RequestFailed("failed", f"The {self.service.service} service made no sound.")
        return made


def _last_pause(pcm: bytes) -> int | None:
    """Its middle, in bytes. A cut anywhere else might be heard."""
    samples = from_pcm(pcm)
    powers = np.square(samples[: len(samples) // _PAUSE * _PAUSE]).reshape(-1, _PAUSE).mean(axis=1)
    first = int(_LEAST_PART_S * VOICE_RATE) // _PAUSE
    if len(powers) <= first:
        return None
    quiet = np.flatnonzero(powers[first:] < _PAUSE_LEVEL**2 * powers.mean())
    return int((first + quiet[-1] + 0.5) * _PAUSE) * SAMPLE_BYTES if len(quiet) else None
