"""The voice backends, each of which is one way to turn a piece of text into speech."""

import asyncio
import time
from collections.abc import Callable

import numpy as np

from common.audio import SAMPLE_BYTES, VOICE_RATE, from_pcm
from common.bus.requester import Provider, RequestFailed
from common.lang.en.phrases import PhraseAudio
from common.messages import Reply
from common.messages.tts import Convert, Speech, SpeechPart, Synthesise
from common.registry import OPTIONAL_SERVICES
from common.speech.lengths import length_fault, seconds_of
from common.speech.voice_library import FamilyVoice

OnPart = Callable[[PhraseAudio], None]

_POLL_S = 0.05
_RESERVE_S = 1.0  # with less than this left to play, what Kokoro has made so far is converted
_MIN_PART_S = 1.0
_PAUSE_SAMPLES = VOICE_RATE // 25
_PAUSE_LEVEL = 0.1  # as a fraction of the speech's level


class VoiceBackend:
    """One TTS service. A custom backend speaks family voices; the others are built in."""

    def __init__(self, service: Provider) -> None:
        self.service = service
        self.name = service.service.removeprefix("tts_")
        self.is_custom = service.service in OPTIONAL_SERVICES

    @property
    def services(self) -> list[Provider]:
        return [self.service]

    @property
    def is_connected(self) -> bool:
        return all(service.is_connected for service in self.services)

    def supports(self, voice: FamilyVoice) -> bool:
        return not self.is_custom or self.name in voice.custom_backends

    async def speak(self, request: Synthesise, voice: FamilyVoice, on_part: OnPart) -> PhraseAudio:
        """Passes any streamed audio to `on_part`, and returns the remainder."""
        parts: list[bytes] = []

        def forward(part: Reply) -> None:
            if isinstance(part, SpeechPart):
                on_part(PhraseAudio(self.name, part.pcm, continues=bool(parts)))
                parts.append(part.pcm)

        named = request.model_copy(update={"voice": voice.name if self.is_custom else voice.base})
        rest = (await self.service.call(named, Speech, forward)).pcm
        self._check(request, b"".join(parts) + rest)
        return PhraseAudio(self.name, rest, continues=bool(parts))

    def _check(self, request: Synthesise, pcm: bytes) -> None:
        if fault := length_fault(request.text, request.speed, pcm):
            raise RequestFailed("failed", f"The {self.service.service} service {fault}.")


class SourceFailed(RequestFailed):
    """Kokoro failed to make the speech to convert, so RVC is not at fault."""


class RvcBackend(VoiceBackend):
    """A backend that speaks with Kokoro, and converts that to a family voice with RVC."""

    def __init__(self, service: Provider, source: VoiceBackend) -> None:
        super().__init__(service)
        self._source = source

    @property
    def services(self) -> list[Provider]:
        return [self.service, self._source.service]

    async def speak(self, request: Synthesise, voice: FamilyVoice, on_part: OnPart) -> PhraseAudio:
        """Converts the piece whole, or in parts if playback would otherwise run out."""
        waiting, sent = bytearray(), b""
        underrun_at = time.monotonic() + (request.lead_s if request.paced else np.inf)
        streamed = request.model_copy(update={"stream": True})  # Kokoro is faster streamed
        making = asyncio.create_task(
            self._source.speak(streamed, voice, lambda part: waiting.extend(part.pcm))
        )
        try:
            while not (await asyncio.wait([making], timeout=_POLL_S))[0]:
                is_needed = request.stream and time.monotonic() > underrun_at - _RESERVE_S
                if is_needed and (cut := _last_pause(bytes(waiting))):
                    pcm = await self._convert(bytes(waiting[:cut]), request, voice)
                    del waiting[:cut]
                    on_part(PhraseAudio(self.name, pcm, continues=bool(sent)))
                    sent += pcm
                    underrun_at = max(underrun_at, time.monotonic()) + seconds_of(pcm)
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
    """Returns the byte offset of the middle of the last pause, where a cut is inaudible."""
    samples = from_pcm(pcm)
    whole = samples[: len(samples) // _PAUSE_SAMPLES * _PAUSE_SAMPLES]
    powers = np.square(whole).reshape(-1, _PAUSE_SAMPLES).mean(axis=1)
    first = int(_MIN_PART_S * VOICE_RATE) // _PAUSE_SAMPLES
    if len(powers) <= first:
        return None
    quiet = np.flatnonzero(powers[first:] < _PAUSE_LEVEL**2 * powers.mean())
    return int((first + quiet[-1] + 0.5) * _PAUSE_SAMPLES) * SAMPLE_BYTES if len(quiet) else None
