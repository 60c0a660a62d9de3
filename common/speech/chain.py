"""The voices in order of preference. A piece that one cannot say goes to the next."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from common.bus.requester import Requester, RequestFailed
from common.messages import Speech, Synthesise

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Voiced:
    voice: str
    pcm: bytes


class VoiceChain:
    def __init__(self, voices: Sequence[Requester]) -> None:
        self._voices = voices

    async def speak(self, request: Synthesise) -> Voiced:
        faults = []
        for voice in self._voices:
            try:
                speech = await voice.call(request, Speech)
                if speech.pcm:
                    return Voiced(voice.service.removeprefix("tts_"), speech.pcm)
                faults.append(f"The {voice.service} service made no sound.")
            except RequestFailed as error:
                faults.append(str(error))
            log.info("voice passed over", extra={"reason": faults[-1]})
        raise RequestFailed("unavailable", f"No voice could speak. {faults[0]}")
