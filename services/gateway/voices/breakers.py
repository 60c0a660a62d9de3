"""Tracks which voice backends may be used in a turn, and which are due a test."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress

from pydantic import BaseModel, TypeAdapter

from common.config.settings import Config
from common.registry import SERVICES
from common.runtime.process_record import ProcessRecord
from common.speech.voice_library import FamilyVoice
from common.storage.files import write_atomically
from common.storage.home import Home
from services.gateway.voices.backends import VoiceBackend

log = logging.getLogger(__name__)

_BUILT_IN_REST_S = 60.0
_LONGEST_SLOW_REST_S = 3600.0
_LATE_PIECES = 3  # in a row, before a backend's pace is tested
_TRUSTED_S = 600.0  # after a passed test, late pieces are put down to a busy machine


class CircuitBreaker(BaseModel):
    """The health of one backend, or of one custom backend in one voice."""

    fault: str | None = None  # why it is skipped
    rest_until: float = 0.0
    slow_tests: int = 0
    passed_pid: int | None = None  # a restarted service must be tested again
    trusted_until: float = 0.0
    pace: float | None = None
    late_pieces: int = 0


_SAVED = TypeAdapter(dict[str, CircuitBreaker])


class CircuitBreakers:
    """All the breakers, saved to a file so that they survive a restart of the gateway."""

    def __init__(
        self, home: Home, config: Config, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.slowest_pace = config.voice.slowest_pace
        self._home = home
        self._rests_s = {
            SERVICES[name].backend: section.rest_s
            for name, section in config
            if hasattr(section, "rest_s")
        }
        self._clock = clock
        self._all: dict[str, CircuitBreaker] = {}
        with suppress(OSError, ValueError):
            self._all = _SAVED.validate_json(home.breakers_file.read_bytes())

    def of(self, backend: VoiceBackend, voice: FamilyVoice) -> CircuitBreaker:
        key = f"{backend.name}/{voice.stamp}" if backend.is_custom else backend.name
        return self._all.setdefault(key, CircuitBreaker())

    def allows(self, backend: VoiceBackend, voice: FamilyVoice) -> bool:
        """Whether a turn may use it. A custom backend must first have passed a test."""
        breaker = self.of(backend, voice)
        if breaker.fault:
            return False
        return not backend.is_custom or breaker.passed_pid == self._pid(backend)

    def is_due(self, backend: VoiceBackend, voice: FamilyVoice) -> bool:
        breaker = self.of(backend, voice)
        in_doubt = not self.allows(backend, voice) or breaker.late_pieces >= _LATE_PIECES
        return in_doubt and self._clock() >= breaker.rest_until

    def warning(self, backend: VoiceBackend, voice: FamilyVoice) -> str | None:
        breaker = self.of(backend, voice)
        wait_s = math.ceil(breaker.rest_until - self._clock())
        when = f"in {wait_s} s" if wait_s > 0 else "once it is up and the house is quiet"
        whose = f" for {voice.name}" if backend.is_custom else ""
        return breaker.fault and (
            f"{backend.service.service} is passed over{whose}, and is tested again {when}. "
            f"{breaker.fault}"
        )

    def note_piece(self, backend: VoiceBackend, voice: FamilyVoice, *, late: bool) -> None:
        breaker = self.of(backend, voice)
        counts = late and self._clock() >= breaker.trusted_until
        breaker.late_pieces = breaker.late_pieces + 1 if counts else 0

    def note_failure(self, backend: VoiceBackend, voice: FamilyVoice, fault: str) -> None:
        """Opens a custom backend's breaker. Built-in ones stay in use, as the last resort."""
        if backend.is_custom:
            self.note_failed_test(backend, voice, fault)

    def note_failed_test(self, backend: VoiceBackend, voice: FamilyVoice, fault: str) -> None:
        self._rest(backend, voice, fault, self._rests_s.get(backend.name, _BUILT_IN_REST_S))

    def note_test(self, backend: VoiceBackend, voice: FamilyVoice, pace: float) -> None:
        """Records a test's `pace`: the seconds of work for one second of speech."""
        breaker = self.of(backend, voice)
        breaker.pace, breaker.late_pieces = pace, 0
        if pace <= self.slowest_pace:
            breaker.fault, breaker.slow_tests, breaker.rest_until = None, 0, 0
            breaker.passed_pid = self._pid(backend)
            breaker.trusted_until = self._clock() + _TRUSTED_S
            self._save()
            return
        fault = (
            f"It cannot keep up on this machine: a second of speech takes it {pace:.1f} s. "
            "It needs a faster processor, or a card: see `inglenook gpu`."
        )
        # A machine seldom gets faster, and each test keeps it busy.
        rest_s = self._rests_s.get(backend.name, _BUILT_IN_REST_S)
        rest_s *= 2 ** min(breaker.slow_tests, 10)
        breaker.slow_tests += 1
        self._rest(backend, voice, fault, min(rest_s, _LONGEST_SLOW_REST_S))

    def _rest(self, backend: VoiceBackend, voice: FamilyVoice, fault: str, seconds: float) -> None:
        breaker = self.of(backend, voice)
        breaker.fault, breaker.rest_until = fault, self._clock() + seconds
        log.warning(self.warning(backend, voice))
        self._save()

    def _pid(self, backend: VoiceBackend) -> int:
        return ProcessRecord.read(self._home, backend.service.service).pid

    def _save(self) -> None:
        with suppress(OSError):  # then the next gateway tests each backend afresh
            write_atomically(self._home.breakers_file, _SAVED.dump_json(self._all))
