"""One way to say a piece."""

from collections.abc import Callable

from common.bus.requester import Provider, RequestFailed
from common.config.settings import OWN_VOICES
from common.lang.en.phrases import PhraseAudio
from common.messages import Reply
from common.messages.tts import Speech, SpeechPart, Synthesise
from common.speech.lengths import length_fault
from common.speech.voice_library import FamilyVoice

OnPart = Callable[[PhraseAudio], None]


class VoiceBackend:
    def __init__(self, service: Provider) -> None:
        self.service = service
        self.name = service.service.removeprefix("tts_")
        self.is_custom = self.name in OWN_VOICES

    @property
    def services(self) -> list[Provider]:
        return [self.service]

    @property
    def is_connected(self) -> bool:
        return all(service.is_connected for service in self.services)

    def suits(self, voice: FamilyVoice) -> bool:
        return not self.is_custom or self.name in voice.own_links

    async def speak(self, request: Synthesise, voice: FamilyVoice, on_part: OnPart) -> PhraseAudio:
        """What follows any parts."""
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
