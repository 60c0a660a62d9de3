"""Which links may speak in a turn, and which are due a test. It outlasts the gateway's process."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress

from pydantic import BaseModel, TypeAdapter

from common.config.settings import Config
from common.runtime.process_record import ProcessRecord
from common.speech.voice_library import FamilyVoice
from common.storage.files import write_atomically
from common.storage.home import Home
from services.gateway.voices.backends import VoiceBackend

log = logging.getLogger(__name__)

_STOCK_REST_S = 60.0
_LONGEST_SLOW_REST_S = 3600.0
_LATE_PIECES = 3  # in a row, before a link's pace is tested
_TRUSTED_S = 600.0  # after a passed test, late pieces are put down to a busy machine


class CircuitBreaker(BaseModel):
    fault: str | None = None  # why it is passed over
    rest_until: float = 0.0
    slow_tests: int = 0
    passed_pid: int | None = None  # a later process has yet to load the voice
    trusted_until: float = 0.0
    pace: float | None = None
    late_pieces: int = 0


_SAVED = TypeAdapter(dict[str, CircuitBreaker])


class CircuitBreakers:
    def __init__(
        self, home: Home, config: Config, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.slowest_pace = config.voice.slowest_pace
        self._home = home
        self._rests_s = {"omni": config.tts_omni.rest_s, "rvc": config.tts_rvc.rest_s}
        self._clock = clock
        self._all: dict[str, CircuitBreaker] = {}
        with suppress(OSError, ValueError):
            self._all = _SAVED.validate_json(home.breakers_file.read_bytes())

    def of(self, link: VoiceBackend, voice: FamilyVoice) -> CircuitBreaker:
        key = f"{link.name}/{voice.stamp}" if link.is_custom else link.name
        return self._all.setdefault(key, CircuitBreaker())

    def allows(self, link: VoiceBackend, voice: FamilyVoice) -> bool:
        """Kokoro and Piper are trusted from the start. The others must first pass a test."""
        breaker = self.of(link, voice)
        return not breaker.fault and (not link.is_custom or breaker.passed_pid == self._pid(link))

    def is_due(self, link: VoiceBackend, voice: FamilyVoice) -> bool:
        breaker = self.of(link, voice)
        in_doubt = not self.allows(link, voice) or breaker.late_pieces >= _LATE_PIECES
        return in_doubt and self._clock() >= breaker.rest_until

    def warning(self, link: VoiceBackend, voice: FamilyVoice) -> str | None:
        breaker = self.of(link, voice)
        wait_s = math.ceil(breaker.rest_until - self._clock())
        when = f"in {wait_s} s" if wait_s > 0 else "once it is up and the house is quiet"
        whose = f" for {voice.name}" if link.is_custom else ""
        return breaker.fault and (
            f"{link.service.service} is passed over{whose}, and is tested again {when}. "
            f"{breaker.fault}"
        )

    def note_piece(self, link: VoiceBackend, voice: FamilyVoice, *, late: bool) -> None:
        breaker = self.of(link, voice)
        counts = late and self._clock() >= breaker.trusted_until
        breaker.late_pieces = breaker.late_pieces + 1 if counts else 0

    def note_failure(self, link: VoiceBackend, voice: FamilyVoice, fault: str) -> None:
        """Kokoro and Piper take no rest for it: they are what the others fall back on."""
        if link.is_custom:
            self.note_failed_test(link, voice, fault)

    def note_failed_test(self, link: VoiceBackend, voice: FamilyVoice, fault: str) -> None:
        self._rest(link, voice, fault, self._rests_s.get(link.name, _STOCK_REST_S))

    def note_test(self, link: VoiceBackend, voice: FamilyVoice, pace: float) -> None:
        """`pace` is the seconds of work for a second of speech."""
        breaker = self.of(link, voice)
        breaker.pace, breaker.late_pieces = pace, 0
        if pace <= self.slowest_pace:
            breaker.fault, breaker.slow_tests, breaker.rest_until = None, 0, 0
            breaker.passed_pid, breaker.trusted_until = self._pid(link), self._clock() + _TRUSTED_S
            self._save()
            return
        fault = (
            f"It cannot keep up on this machine: a second of speech takes it {pace:.1f} s. "
            "It needs a faster processor, or a card: see `inglenook gpu`."
        )
        # A machine seldom gets faster, and each test keeps it busy.
        rest_s = self._rests_s.get(link.name, _STOCK_REST_S) * 2 ** min(breaker.slow_tests, 10)
        breaker.slow_tests += 1
        self._rest(link, voice, fault, min(rest_s, _LONGEST_SLOW_REST_S))

    def _rest(self, link: VoiceBackend, voice: FamilyVoice, fault: str, seconds: float) -> None:
        breaker = self.of(link, voice)
        breaker.fault, breaker.rest_until = fault, self._clock() + seconds
        log.warning(self.warning(link, voice))
        self._save()

    def _pid(self, link: VoiceBackend) -> int:
        return ProcessRecord.read(self._home, link.service.service).pid

    def _save(self) -> None:
        with suppress(OSError):  # then the next gateway tests each link afresh
            write_atomically(self._home.breakers_file, _SAVED.dump_json(self._all))
