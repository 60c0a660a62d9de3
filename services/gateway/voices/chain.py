"""Speaks each piece with the best backend that works, falling back to the next."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from common.bus.requester import Provider, RequestFailed
from common.lang.en.phrases import PhraseAudio
from common.messages.tts import Synthesise
from common.registry import BASE_VOICE_SERVICE, VOICES
from common.speech.lengths import seconds_of, usual_s
from common.speech.voice_library import FamilyVoice
from services.gateway.voices.backends import OnPart, RvcBackend, SourceFailed, VoiceBackend
from services.gateway.voices.breakers import CircuitBreakers

log = logging.getLogger(__name__)

# A custom backend gets this long, on top of the piece's length and the audio already buffered.
_GRACE_S = 3.0
_MAX_PIECE_S = 12.0  # so that after two timeouts, the turn still has time for Kokoro


def build_backends(chain: Sequence[str], services: Mapping[str, Provider]) -> list[VoiceBackend]:
    return [
        RvcBackend(services[f"tts_{name}"], VoiceBackend(services[BASE_VOICE_SERVICE]))
        if VOICES[name].converts
        else VoiceBackend(services[f"tts_{name}"])
        for name in chain
    ]


@dataclass(eq=False)
class _Piece:
    request: Synthesise
    voice: FamilyVoice
    on_part: OnPart
    overlapped: bool = False  # with another piece, so a delay may not be the backend's fault


class VoiceChain:
    """The voice backends, in order of preference."""

    def __init__(self, backends: Sequence[VoiceBackend], breakers: CircuitBreakers) -> None:
        self.backends = backends
        self.breakers = breakers
        self._in_progress: set[_Piece] = set()

    @property
    def is_speaking(self) -> bool:
        return bool(self._in_progress)

    def supporting(self, voice: FamilyVoice) -> list[VoiceBackend]:
        return [backend for backend in self.backends if backend.supports(voice)]

    def serving(self, voice: FamilyVoice) -> list[VoiceBackend]:
        """Returns the backends that a new reply could use now, best first."""
        return [backend for backend in self._allowed(voice) if backend.is_connected]

    async def speak(
        self, request: Synthesise, voice: FamilyVoice, on_part: OnPart = lambda _: None
    ) -> PhraseAudio:
        """Returns the audio not yet passed to `on_part`. A fallback starts the piece again.

        If any backend was down or died, the failure is `unavailable`, and worth another try.
        """
        self._in_progress.add(piece := _Piece(request, voice, on_part))
        for one in self._in_progress:
            one.overlapped |= len(self._in_progress) > 1
        faults = []
        try:
            for backend in self._order(voice, request.not_above):
                try:
                    return await self._ask_replicas(backend, piece)
                except RequestFailed as fault:
                    faults.append(fault)
                    self._record_failure(backend, piece, fault)
        finally:
            self._in_progress.remove(piece)
        away = any(fault.code == "unavailable" for fault in faults)
        # Crashes count against the whole chain, so that a fatal piece is not sent a third time.
        lost = "voice" if any(fault.lost for fault in faults) else None
        message = f"No voice could speak. {faults[0]}"
        raise RequestFailed("unavailable" if away else "failed", message, lost)

    def _allowed(self, voice: FamilyVoice) -> list[VoiceBackend]:
        return [one for one in self.supporting(voice) if self.breakers.allows(one, voice)]

    def _order(self, voice: FamilyVoice, not_above: str) -> list[VoiceBackend]:
        """Backends above `not_above`, and slow built-in ones, come last: they beat silence."""
        names = [backend.name for backend in self.backends]
        below = names[names.index(not_above) :] if not_above in names else names
        allowed = self._allowed(voice)
        lower = [backend for backend in allowed if backend.name in below]
        built_in = [backend for backend in self.backends if not backend.is_custom]
        return list(dict.fromkeys([*lower, *reversed(allowed), *built_in]))

    async def _ask_replicas(self, backend: VoiceBackend, piece: _Piece) -> PhraseAudio:
        """Asks once more if a replica dies in mid-piece and another is still connected."""
        try:
            return await self._ask(backend, piece)
        except RequestFailed as fault:
            if not (fault.lost and backend.is_connected):
                raise
        return await self._ask(backend, piece)

    async def _ask(self, backend: VoiceBackend, piece: _Piece) -> PhraseAudio:
        request, voice = piece.request, piece.voice
        began, made_s, limit_s = time.monotonic(), 0.0, None
        if backend.is_custom:
            limit_s = _GRACE_S + request.lead_s + usual_s(request.text, request.speed)
            limit_s = min(limit_s, _MAX_PIECE_S, request.deadline_s)

        def count(part: PhraseAudio) -> None:
            nonlocal made_s
            made_s += seconds_of(part.pcm)
            piece.on_part(part)

        try:
            async with asyncio.timeout(limit_s):
                rest = await backend.speak(request, voice, count)
        except TimeoutError:
            name = backend.service.service
            late = f"The {name} service took more than {limit_s:.0f} s on a piece."
            raise RequestFailed("expired", late) from None
        if not piece.overlapped:
            allowed_s = request.lead_s + made_s + seconds_of(rest.pcm)
            self.breakers.note_piece(backend, voice, late=time.monotonic() - began > allowed_s)
        return rest

    def _record_failure(self, backend: VoiceBackend, piece: _Piece, fault: RequestFailed) -> None:
        if fault.code == "unavailable" and not fault.lost:
            return
        log.info("voice passed over", extra={"reason": str(fault)})
        queued = piece.overlapped and fault.code in ("expired", "busy")
        if not queued and not isinstance(fault, SourceFailed):
            self.breakers.note_failure(backend, piece.voice, str(fault))
