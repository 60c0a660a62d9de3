"""The links in order of preference. A piece that one cannot say goes to the next."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from common.bus.requester import Provider, RequestFailed
from common.lang.en.phrases import PhraseAudio
from common.messages.tts import Synthesise
from common.speech.lengths import seconds_of, usual_s
from common.speech.voice_library import FamilyVoice
from services.gateway.voices.backends import OnPart, VoiceBackend
from services.gateway.voices.breakers import CircuitBreakers
from services.gateway.voices.conversion import Conversion, SourceFailed

log = logging.getLogger(__name__)

# The family's own links have this long, beyond the piece's length and the sound in hand.
_GRACE_S = 3.0
_LONGEST_S = 12.0  # so that two of them leave Kokoro time within a turn's patience


def links_for(chain: Sequence[str], services: Mapping[str, Provider]) -> list[VoiceBackend]:
    return [
        Conversion(services["tts_rvc"], VoiceBackend(services["tts_kokoro"]))
        if name == "rvc"
        else VoiceBackend(services[f"tts_{name}"])
        for name in chain
    ]


@dataclass(eq=False)
class _Piece:
    had_company: bool = False  # so its delay says nothing of the link


class VoiceChain:
    def __init__(self, links: Sequence[VoiceBackend], breakers: CircuitBreakers) -> None:
        self.backends = links
        self.breakers = breakers
        self._in_hand: set[_Piece] = set()

    @property
    def is_speaking(self) -> bool:
        return bool(self._in_hand)

    def suited(self, voice: FamilyVoice) -> list[VoiceBackend]:
        return [link for link in self.backends if link.suits(voice)]

    def serving(self, voice: FamilyVoice) -> list[VoiceBackend]:
        """Those that a new reply could use now, best first."""
        return [link for link in self._allowed(voice) if link.is_connected]

    async def speak(
        self, request: Synthesise, voice: FamilyVoice, on_part: OnPart = lambda _: None
    ) -> PhraseAudio:
        """What follows any parts. A link that takes over from another starts the piece again.

        If any link was away or died, the failure is `unavailable`, and worth another try.
        """
        self._in_hand.add(piece := _Piece())
        for one in self._in_hand:
            one.had_company |= len(self._in_hand) > 1
        faults = []
        try:
            for link in self._order(voice, request.not_above):
                try:
                    return await self._ask_replicas(link, request, voice, on_part, piece)
                except RequestFailed as fault:
                    faults.append(fault)
                    self._blame(link, voice, fault, piece)
        finally:
            self._in_hand.remove(piece)
        away = any(fault.code == "unavailable" for fault in faults)
        # The links count as one, so that none is sent the same fatal piece a third time.
        lost = "voice" if any(fault.lost for fault in faults) else None
        message = f"No voice could speak. {faults[0]}"
        raise RequestFailed("unavailable" if away else "failed", message, lost)

    def _allowed(self, voice: FamilyVoice) -> list[VoiceBackend]:
        return [link for link in self.suited(voice) if self.breakers.allows(link, voice)]

    def _order(self, voice: FamilyVoice, not_above: str) -> list[VoiceBackend]:
        """A higher link, or a slow stock one, comes last: either is better than silence."""
        names = [link.name for link in self.backends]
        below = names[names.index(not_above) :] if not_above in names else names
        allowed = self._allowed(voice)
        lower = [link for link in allowed if link.name in below]
        stock = [link for link in self.backends if not link.is_custom]
        return list(dict.fromkeys([*lower, *reversed(allowed), *stock]))

    async def _ask_replicas(
        self,
        link: VoiceBackend,
        request: Synthesise,
        voice: FamilyVoice,
        on_part: OnPart,
        piece: _Piece,
    ) -> PhraseAudio:
        """A link that has lost one machine in mid-piece may still be there on another."""
        try:
            return await self._ask(link, request, voice, on_part, piece)
        except RequestFailed as fault:
            if not (fault.lost and link.is_connected):
                raise
        return await self._ask(link, request, voice, on_part, piece)

    async def _ask(
        self,
        link: VoiceBackend,
        request: Synthesise,
        voice: FamilyVoice,
        on_part: OnPart,
        piece: _Piece,
    ) -> PhraseAudio:
        began, made_s, limit_s = time.monotonic(), 0.0, None
        if link.is_custom:
            limit_s = _GRACE_S + request.lead_s + usual_s(request.text, request.speed)
            limit_s = min(limit_s, _LONGEST_S, request.deadline_s)

        def count(part: PhraseAudio) -> None:
            nonlocal made_s
            made_s += seconds_of(part.pcm)
            on_part(part)

        try:
            async with asyncio.timeout(limit_s):
                rest = await link.speak(request, voice, count)
        except TimeoutError:
            late = f"The {link.service.service} service took more than {limit_s:.0f} s on a piece."
            raise RequestFailed("expired", late) from None
        if not piece.had_company:
            allowed_s = request.lead_s + made_s + seconds_of(rest.pcm)
            self.breakers.note_piece(link, voice, late=time.monotonic() - began > allowed_s)
        return rest

    def _blame(
        self, link: VoiceBackend, voice: FamilyVoice, fault: RequestFailed, piece: _Piece
    ) -> None:
        if fault.code == "unavailable" and not fault.lost:
            return
        log.info("voice passed over", extra={"reason": str(fault)})
        queued = piece.had_company and fault.code in ("expired", "busy")
        if not queued and not isinstance(fault, SourceFailed):
            self.breakers.note_failure(link, voice, str(fault))
