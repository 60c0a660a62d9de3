"""Loads and tests the voice backends between turns, and has them make their fillers."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from common.bus.requester import RequestFailed
from common.lang.en.phrases import PhraseAudio
from common.messages.gateway import BackendReport, TryVoice, VoiceTried
from common.messages.tts import Synthesise
from common.runtime.extras import install_advice
from common.speech.lengths import seconds_of
from common.speech.voice_library import FamilyVoice
from services.gateway.preemption import Preempted, run_preemptibly
from services.gateway.voices.backends import VoiceBackend
from services.gateway.voices.manager import VoiceManager

_WARM_UP_TEXT = "Hello there."
_TEST_TEXT = "The kettle is on, and tea will soon be ready."
_TEST_DEADLINE_S = 120.0
_NO_RETRY_PACE = 4.0
_HEARTBEAT_S = 1.0
_POLL_S, _STARTUP_POLL_S = 1.0, 0.2
_LOADING_S = 15.0  # after this, fillers in any voice are better than none
_FAULT_RETRY_S = 30.0


class VoiceHealthChecks:
    """The background loops that test backends, and report the results to their breakers."""

    def __init__(self, manager: VoiceManager, in_turn: Callable[[], bool]) -> None:
        self.voices, self._faults = manager.assignments.in_use()
        self._chain = manager.chain
        self._breakers = manager.chain.breakers
        self._assignments = manager.assignments
        self._live_config = manager.live_config
        self._fillers = manager.fillers
        self._in_turn = in_turn
        self._testing = asyncio.Lock()  # two tests at once would slow each other

    def warnings(self) -> list[str]:
        found = [*self._faults]
        for voice in self.voices:
            resting = (self._breakers.warning(one, voice) for one in self._chain.supporting(voice))
            found += filter(None, resting)
            if len(missing := self._missing(voice)) == len(voice.custom_backends) > 0:
                found.append(missing[0].problem or "")
        return list(dict.fromkeys(found))

    async def run_checks(self) -> None:
        while True:
            self.voices, self._faults = self._assignments.in_use()
            self._fillers.keep_only(self.voices)
            for voice in self.voices:
                for backend in self._chain.supporting(voice):
                    if backend.is_connected and self._needs_test(backend, voice):
                        await self._test(backend, voice, self._needs_test)
            await asyncio.sleep(_POLL_S)

    async def run_built_in_fillers(self) -> None:
        """Makes built-in fillers even during a turn, which needs them if every backend fails."""
        loaded_by = time.monotonic() + _LOADING_S
        while True:
            is_starting = time.monotonic() < loaded_by
            try:
                for voice in self.voices:
                    await self._make_built_in_fillers(voice, first_only=is_starting)
            except RequestFailed as error:
                await asyncio.sleep(0 if error.code == "unavailable" else _FAULT_RETRY_S)
            await asyncio.sleep(_STARTUP_POLL_S if is_starting else _POLL_S)

    async def try_voice(self, request: TryVoice) -> VoiceTried:
        def is_wanted(backend: VoiceBackend, voice: FamilyVoice) -> bool:
            is_out = not self._breakers.allows(backend, voice)
            return request.every or is_out or self._needs_test(backend, voice)

        self._live_config.reload()  # `voice use` asks as soon as it has written the file
        self.voices, self._faults = self._assignments.in_use()
        reports = []
        for voice in [self._assignments.named(request.voice)] if request.voice else self.voices:
            reports += self._missing(voice)
            for backend in self._chain.supporting(voice):
                problem = await self._test(backend, voice, is_wanted)
                pace = self._breakers.of(backend, voice).pace
                reports.append(
                    BackendReport(
                        voice=voice.name,
                        link=backend.name,
                        ok=not problem,
                        pace=pace and round(pace, 2),
                        problem=problem,
                    )
                )
            with suppress(RequestFailed):  # `run_built_in_fillers` tries again
                await self._make_built_in_fillers(voice, first_only=False)
        return VoiceTried(links=reports)

    def _is_busy(self) -> bool:
        return self._in_turn() or self._chain.is_speaking

    def _missing(self, voice: FamilyVoice) -> list[BackendReport]:
        running = [backend.name for backend in self._chain.backends]
        return [
            BackendReport(
                voice=voice.name,
                link=name,
                ok=False,
                problem=f"The voice {voice.name} needs tts_{name}, which is not running. "
                f'{install_advice(name)} If it is installed, add "{name}" to voice.chain.',
            )
            for name in voice.custom_backends
            if name not in running
        ]

    def _needs_test(self, backend: VoiceBackend, voice: FamilyVoice) -> bool:
        lacks_fillers = backend.is_custom and not self._fillers.are_made(backend, voice)
        is_allowed = self._breakers.allows(backend, voice)
        return self._breakers.is_due(backend, voice) or (lacks_fillers and is_allowed)

    async def _make_built_in_fillers(self, voice: FamilyVoice, *, first_only: bool) -> None:
        built_in = [backend for backend in self._chain.backends if not backend.is_custom]
        serving = self._chain.serving(voice)
        ready = [backend for backend in built_in[: 1 if first_only else None] if backend in serving]
        if ready and not self._fillers.are_made(ready[0], voice):
            await self._fillers.make(ready[0], voice)

    async def _test(
        self,
        backend: VoiceBackend,
        voice: FamilyVoice,
        is_wanted: Callable[[VoiceBackend, FamilyVoice], bool],
    ) -> str | None:
        """Returns the backend's fault, if any. A turn preempts the test, which is then rerun."""
        async with self._testing:
            while is_wanted(backend, voice):
                if self._is_busy():
                    await asyncio.sleep(_POLL_S / 4)
                    continue
                with suppress(Preempted):
                    return await run_preemptibly(self._attempt(backend, voice), self._is_busy)
        return self._breakers.of(backend, voice).fault

    async def _attempt(self, backend: VoiceBackend, voice: FamilyVoice) -> str | None:
        for service in backend.services:
            if (beat := await service.heartbeat(_HEARTBEAT_S)) is None:
                return f"The {service.service} service is not ready. See `inglenook status`."
            if beat.refusing:
                return beat.problem
        slowest = self._breakers.slowest_pace
        try:
            await _measure_pace(backend, voice, _WARM_UP_TEXT)  # which loads the voice
            if slowest < (pace := await _measure_pace(backend, voice)) < _NO_RETRY_PACE:
                pace = min(pace, await _measure_pace(backend, voice))  # the CPU may have been busy
            if pace <= slowest and backend.is_custom:
                await self._fillers.make(backend, voice)
        except RequestFailed as error:
            if error.code != "unavailable" or error.lost == backend.service.service:
                self._breakers.note_failed_test(backend, voice, str(error))
            return str(error)
        self._breakers.note_test(backend, voice, pace)
        return self._breakers.of(backend, voice).fault


async def _measure_pace(backend: VoiceBackend, voice: FamilyVoice, text: str = _TEST_TEXT) -> float:
    """Returns the seconds of work for one second of speech."""
    parts: list[PhraseAudio] = []
    request = Synthesise(text=text, stream=True, deadline_s=_TEST_DEADLINE_S)
    began = time.monotonic()
    parts.append(await backend.speak(request, voice, parts.append))
    return (time.monotonic() - began) / sum(seconds_of(part.pcm) for part in parts)
