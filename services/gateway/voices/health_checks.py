"""Between turns: loading and testing links, and making the fillers in each voice."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from common.bus.requester import RequestFailed
from common.lang.en.phrases import PhraseAudio
from common.messages.gateway import BackendReport, TryVoice, VoiceTried
from common.messages.tts import Synthesise
from common.runtime.extras import advice
from common.speech.lengths import seconds_of
from common.speech.voice_library import FamilyVoice
from services.gateway.preemption import Preempted, run_preemptibly
from services.gateway.voices.assignments import VoiceAssignments
from services.gateway.voices.backends import VoiceBackend
from services.gateway.voices.chain import VoiceChain
from services.gateway.voices.fillers import Fillers

_FIRST_WORD = "Hello there."
_SENTENCE = "The kettle is on, and tea will soon be ready."
_TEST_DEADLINE_S = 120.0
_HOPELESS_PACE = 4.0
_HEALTH_S = 1.0
_ROUND_S, _STARTING_ROUND_S = 1.0, 0.2
_LOADING_S = 15.0  # after this, fillers in any voice are better than none
_FAULT_RETRY_S = 30.0


class VoiceHealthChecks:
    def __init__(
        self,
        chain: VoiceChain,
        cast: VoiceAssignments,
        fillers: Fillers,
        in_turn: Callable[[], bool],
    ) -> None:
        self.voices, self._faults = cast.in_use()
        self._chain = chain
        self._breakers = chain.breakers
        self._cast = cast
        self._fillers = fillers
        self._in_turn = in_turn
        self._testing = asyncio.Lock()  # two at once would each time the other

    def warnings(self) -> list[str]:
        found = [*self._faults]
        for voice in self.voices:
            resting = (self._breakers.warning(link, voice) for link in self._chain.suited(voice))
            found += filter(None, resting)
            if len(missing := self._missing(voice)) == len(voice.own_links) > 0:
                found.append(missing[0].problem or "")
        return list(dict.fromkeys(found))

    async def keep_testing(self) -> None:
        while True:
            self.voices, self._faults = self._cast.in_use()
            self._fillers.keep_only(self.voices)
            for voice in self.voices:
                for link in self._chain.suited(voice):
                    if link.is_connected and self._needs_test(link, voice):
                        await self._test(link, voice, self._needs_test)
            await asyncio.sleep(_ROUND_S)

    async def keep_stock_fillers(self) -> None:
        """These wait for no quiet moment, since a turn with no voice left needs them."""
        loaded_by = time.monotonic() + _LOADING_S
        while True:
            is_starting = time.monotonic() < loaded_by
            try:
                for voice in self.voices:
                    await self._make_stock_fillers(voice, first_only=is_starting)
            except RequestFailed as error:
                await asyncio.sleep(0 if error.code == "unavailable" else _FAULT_RETRY_S)
            await asyncio.sleep(_STARTING_ROUND_S if is_starting else _ROUND_S)

    async def on_request(self, request: TryVoice) -> VoiceTried:
        def is_wanted(link: VoiceBackend, voice: FamilyVoice) -> bool:
            is_out = not self._breakers.allows(link, voice)
            return request.every or is_out or self._needs_test(link, voice)

        self.voices, self._faults = self._cast.in_use()
        reports = []
        for voice in [self._cast.named(request.voice)] if request.voice else self.voices:
            reports += self._missing(voice)
            for link in self._chain.suited(voice):
                problem = await self._test(link, voice, is_wanted)
                pace = self._breakers.of(link, voice).pace
                reports.append(
                    BackendReport(
                        voice=voice.name,
                        link=link.name,
                        ok=not problem,
                        pace=pace and round(pace, 2),
                        problem=problem,
                    )
                )
            with suppress(RequestFailed):  # `keep_stock_fillers` tries again
                await self._make_stock_fillers(voice, first_only=False)
        return VoiceTried(links=reports)

    def _is_busy(self) -> bool:
        return self._in_turn() or self._chain.is_speaking

    def _missing(self, voice: FamilyVoice) -> list[BackendReport]:
        running = [link.name for link in self._chain.backends]
        return [
            BackendReport(
                voice=voice.name,
                link=name,
                ok=False,
                problem=f"The voice {voice.name} needs tts_{name}, which is not running. "
                f'{advice(name)} If it is installed, add "{name}" to voice.chain.',
            )
            for name in voice.own_links
            if name not in running
        ]

    def _needs_test(self, link: VoiceBackend, voice: FamilyVoice) -> bool:
        lacks_fillers = link.is_custom and not self._fillers.are_made(link, voice)
        is_allowed = self._breakers.allows(link, voice)
        return self._breakers.is_due(link, voice) or (lacks_fillers and is_allowed)

    async def _make_stock_fillers(self, voice: FamilyVoice, *, first_only: bool) -> None:
        stock = [link for link in self._chain.backends if not link.is_custom]
        serving = self._chain.serving(voice)
        ready = [link for link in stock[: 1 if first_only else None] if link in serving]
        if ready and not self._fillers.are_made(ready[0], voice):
            await self._fillers.make(ready[0], voice)

    async def _test(
        self,
        link: VoiceBackend,
        voice: FamilyVoice,
        is_wanted: Callable[[VoiceBackend, FamilyVoice], bool],
    ) -> str | None:
        """Returns what is wrong with the link. A turn stops the test, which starts again later."""
        async with self._testing:
            while is_wanted(link, voice):
                if self._is_busy():
                    await asyncio.sleep(_ROUND_S / 4)
                    continue
                with suppress(Preempted):
                    return await run_preemptibly(self._attempt(link, voice), self._is_busy)
        return self._breakers.of(link, voice).fault

    async def _attempt(self, link: VoiceBackend, voice: FamilyVoice) -> str | None:
        for service in link.services:
            if (beat := await service.heartbeat(_HEALTH_S)) is None:
                return f"The {service.service} service is not ready. See `inglenook status`."
            if beat.refusing:
                return beat.problem
        slowest = self._breakers.slowest_pace
        try:
            await _time(link, voice, _FIRST_WORD)  # which loads the voice
            if slowest < (pace := await _time(link, voice)) < _HOPELESS_PACE:
                pace = min(pace, await _time(link, voice))  # the machine may have been busy
            if pace <= slowest and link.is_custom:
                await self._fillers.make(link, voice)
        except RequestFailed as error:
            if error.code != "unavailable" or error.lost == link.service.service:
                self._breakers.note_failed_test(link, voice, str(error))
            return str(error)
        self._breakers.note_test(link, voice, pace)
        return self._breakers.of(link, voice).fault


async def _time(link: VoiceBackend, voice: FamilyVoice, text: str = _SENTENCE) -> float:
    """The seconds of work for a second of speech."""
    parts: list[PhraseAudio] = []
    request = Synthesise(text=text, stream=True, deadline_s=_TEST_DEADLINE_S)
    began = time.monotonic()
    parts.append(await link.speak(request, voice, parts.append))
    return (time.monotonic() - began) / sum(seconds_of(part.pcm) for part in parts)
