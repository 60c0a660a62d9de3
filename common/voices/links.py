"""The ways to say a piece: by one service, or by Kokoro and then RVC."""

from collections.abc import Callable, Mapping, Sequence

from common.bus.requester import Requester, RequestFailed
from common.config import OWN_VOICES
from common.messages import Convert, Reply, Speech, SpeechPart, Synthesise
from common.speech.phrases import Voiced
from common.voices.lengths import length_fault
from common.voices.library import FamilyVoice

OnPart = Callable[[Voiced], None]


class SourceFailed(RequestFailed):
    """The fault is Kokoro's, and not that of the link that was to convert its speech."""


class Link:
    def __init__(self, service: Requester) -> None:
        self.service = service
        self.name = service.service.removeprefix("tts_")
        self.is_own = self.name in OWN_VOICES

    @property
    def services(self) -> list[Requester]:
        return [self.service]

    @property
    def is_connected(self) -> bool:
        return all(service.is_connected for service in self.services)

    def suits(self, voice: FamilyVoice) -> bool:
        return not self.is_own or self.name in voice.own_links

    async def speak(self, request: Synthesise, voice: FamilyVoice, on_part: OnPart) -> Voiced:
        """What follows any parts."""
        parts: list[bytes] = []

        def forward(part: Reply) -> None:
            if isinstance(part, SpeechPart):
                on_part(Voiced(self.name, part.pcm, continues=bool(parts)))
                parts.append(part.pcm)

        named = request.model_copy(update={"voice": voice.name if self.is_own else voice.base})
        rest = (await self.service.call(named, Speech, forward)).pcm
        self._check(request, b"".join(parts) + rest)
        return Voiced(self.name, rest, continues=bool(parts))

    def _check(self, request: Synthesise, pcm: bytes) -> None:
        if fault := length_fault(request.text, request.speed, pcm):
            raise RequestFailed("failed", f"The {self.service.service} service {fault}.")


class Conversion(Link):
    def __init__(self, service: Requester, source: Link) -> None:
        super().__init__(service)
        self._source = source

    @property
    def services(self) -> list[Requester]:
        return [self.service, self._source.service]

    async def speak(self, request: Synthesise, voice: FamilyVoice, on_part: OnPart) -> Voiced:
        parts: list[Voiced] = []
        try:
            # No part is used until all have come, but streaming is Kokoro's quicker way.
            streamed = request.model_copy(update={"stream": True})
            parts.append(await self._source.speak(streamed, voice, parts.append))
        except RequestFailed as error:
            raise SourceFailed(error.code, str(error), error.lost) from None
        origin = request.model_dump(include={"session", "turn", "priority", "deadline_s"})
        convert = Convert(pcm=b"".join(part.pcm for part in parts), voice=voice.name, **origin)
        pcm = (await self.service.call(convert, Speech)).pcm
        self._check(request, pcm)
        return Voiced(self.name, pcm)


def links_for(chain: Sequence[str], services: Mapping[str, Requester]) -> list[Link]:
    return [
        Conversion(services["tts_rvc"], Link(services["tts_kokoro"]))
        if name == "rvc"
        else Link(services[f"tts_{name}"])
        for name in chain
    ]
