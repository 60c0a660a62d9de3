"""What the voice services share, so that every voice comes out alike."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np

from common.audio import VOICE_RATE, Samples, level_db, to_pcm
from common.bus.jobs import Job
from common.bus.worker import Worker
from common.messages import Speech, Synthesise
from common.service import Service
from common.speech.phrase_store import PhraseStore
from common.speech.phrases import PHRASES

_LEVEL_DB = -22.0
_MAX_PEAK = 0.98
_SILENCE = 0.02  # of the peak
_BEFORE_S = 0.03  # soft first sounds start under that threshold
_AFTER_S = 0.08
_CLAUSE_PAUSE_S = 0.08
_SENTENCE_PAUSE_S = 0.25
_KEEP_PIECE_S = 15  # and at most twice that


class Voice(Protocol):
    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        """The model's own output, at `VOICE_RATE`."""


def warm_up(voice: Voice) -> None:
    request = Synthesise(text="Hello.")
    if not len(voice.synthesise(request.text, Job(request))):
        raise ValueError("it makes no sound")


async def serve_voice(service: Service, voice: Voice, voice_files: Sequence[Path]) -> None:
    phrases = PhraseStore(service.home, voice_files)
    # A gateway that has just restarted asks again for the pieces that it was making or holding.
    # To make them twice would be most of the delay that its death causes.
    latest: dict[tuple[str, int, str, float], Speech] = {}

    def speak(request: Synthesise, job: Job) -> Speech:
        make = partial(voice.synthesise, request.text, job, request.speed)
        if request.exact:
            return Speech(pcm=to_pcm(make()))
        piece = request.session, request.turn, request.text, request.speed
        if kept := latest.get(piece):
            return kept
        is_phrase = request.text in PHRASES.values() and request.speed == 1
        samples = phrases.sound_of(request.text, make) if is_phrase else make()
        speech = Speech(pcm=to_pcm(finish(samples, request.text)))
        if speech.pcm and request.session:
            latest[piece] = speech
        return speech

    async def forget_pieces() -> None:
        while True:
            stale = list(latest)
            await asyncio.sleep(_KEEP_PIECE_S)
            for key in stale:
                latest.pop(key, None)

    worker = Worker(service.home, service.name, finishes_orphans=True)
    worker.on_blocking(Synthesise, speak)
    await worker.serve(forget_pieces())


def finish(samples: Samples, text: str) -> Samples:
    """Trims the model's silences, evens the loudness, and adds the pause that follows `text`."""
    peak = float(np.abs(samples).max(initial=0))
    if not 0 < peak < np.inf:
        return samples[:0]
    sounding = np.flatnonzero(np.abs(samples) > peak * _SILENCE)
    start = max(0, sounding[0] - int(_BEFORE_S * VOICE_RATE))
    trimmed = samples[start : sounding[-1] + int(_AFTER_S * VOICE_RATE)]
    gain = min(10 ** ((_LEVEL_DB - level_db(trimmed)) / 20), _MAX_PEAK / peak)
    pause_s = _CLAUSE_PAUSE_S if text.endswith((",", ";", ":")) else _SENTENCE_PAUSE_S
    return np.pad(trimmed * np.float32(gain), (0, int(pause_s * VOICE_RATE)))
