"""The voices in order of preference. A piece that one cannot say goes to the next."""

import logging
from collections.abc import Callable, Sequence

from common.bus.requester import Requester, RequestFailed
from common.messages import Reply, Speech, SpeechPart, Synthesise
from common.speech.phrases import Voiced

log = logging.getLogger(__name__)


class VoiceChain:
    def __init__(self, voices: Sequence[Requester]) -> None:
        self._voices = voices

    async def speak(
        self, request: Synthesise, on_part: Callable[[Voiced], None] = lambda _: None
    ) -> Voiced:
        """What follows any parts. A voice that takes over from another starts the piece again.

        If any voice was away or died, the failure is `unavailable`, and worth another try.
        """
        faults = []
        for voice in self._voices:
            try:
                if (rest := await _speak(voice, request, on_part)).pcm:
                    return rest
                faults.append(
                    RequestFailed("failed", f"The {voice.service} service made no sound.")
                )
            except RequestFailed as error:
                faults.append(error)
            if faults[-1].code != "unavailable" or faults[-1].lost:
                log.info("voice passed over", extra={"reason": str(faults[-1])})
        away = any(fault.code == "unavailable" for fault in faults)
        # The voices count as one, so that none is sent the same fatal piece a third time.
        lost = "voice" if any(fault.lost for fault in faults) else None
        message = f"No voice could speak. {faults[0]}"
        raise RequestFailed("unavailable" if away else "failed", message, lost)


async def _speak(
    voice: Requester, request: Synthesise, on_part: Callable[[Voiced], None]
) -> Voiced:
    name, has_begun = voice.service.removeprefix("tts_"), False

    def forward(part: Reply) -> None:
        nonlocal has_begun
        if isinstance(part, SpeechPart):
            on_part(Voiced(name, part.pcm, has_begun))
            has_begun = True

    speech = await voice.call(request, Speech, forward)
    return Voiced(name, speech.pcm, has_begun)
