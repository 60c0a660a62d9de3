"""Shares one voice model among the pieces that wait for it, so that no playback runs out."""

import asyncio
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial

import numpy as np

from common.audio import VOICE_RATE, Samples, to_pcm
from common.bus.jobs import Job, JobCancelled, JobQueue
from common.lang.en.phrases import PHRASES
from common.messages import Priority
from common.messages.tts import Speech, SpeechPart, Synthesise
from common.runtime.errors import UserError
from common.speech.phrase_store import PhraseStore
from common.speech.postprocess import is_sound, pause_after, trim_and_level
from common.speech.voices import ManyVoices, StreamingVoice, Voice

# A gap inside a word is worse than a later start, so a piece that has begun has this much buffered
# before another may begin.
_RESERVE_S = 1.0
_SLACK_S = {Priority.URGENT: 0.0, Priority.NORMAL: 0.5, Priority.BACKGROUND: 60.0}

# A piece is made whole only if its listener would still have sound after it took four times as long
# as streaming does, and this much more.
_WHOLE_COST = 4.0
_WHOLE_MARGIN_S = 1.5
_PACE_MEMORY = 0.7  # the weight of the past in the running average of seconds per character


@dataclass
class _PlaybackBuffer:
    """An estimate of when a listener's buffered audio will run out."""

    empty_at: float
    least_slack_s: float
    has_begun: bool = False

    @property
    def slack_s(self) -> float:
        left = max(self.empty_at - time.monotonic(), 0)
        return left - _RESERVE_S if self.has_begun else max(left, self.least_slack_s)

    def add(self, sound: Samples) -> None:
        self.empty_at = max(self.empty_at, time.monotonic()) + len(sound) / VOICE_RATE
        self.has_begun = True


@dataclass
class SynthesisScheduler:
    """Synthesises pieces a window at a time, first for whoever has least audio left.

    A listener with plenty buffered gets the piece whole, unless another request preempts it.
    """

    voice: Voice
    queue: JobQueue
    phrases: Callable[[Voice], PhraseStore]
    _preemptible: Job | None = None  # set on the queue's thread, and read on the loop's
    _s_per_character: float | None = None

    async def speak(self, request: Synthesise, job: Job) -> tuple[bytes, Speech]:
        """Returns the audio that was streamed, and the reply that holds the rest."""
        asyncio.get_running_loop().call_soon(self._preempt_for, request)  # once it is queued
        playback = _PlaybackBuffer(time.monotonic() + request.lead_s, _SLACK_S[request.priority])
        steps = self._steps(request, job, playback)
        return await self.queue.run_in_steps(job, steps, lambda: playback.slack_s)

    def _preempt_for(self, request: Synthesise) -> None:
        attempt = self._preemptible  # read once, since the queue's thread may clear it
        if attempt and attempt.request is not request:
            attempt.cancel()

    def _steps(
        self, request: Synthesise, job: Job, playback: _PlaybackBuffer
    ) -> Generator[None, None, tuple[bytes, Speech]]:
        voice = self.voice
        if request.voice and isinstance(voice, ManyVoices):
            voice = voice.named(request.voice)
        whole_only = not request.stream or request.exact or _is_phrase(request)
        if whole_only or not isinstance(voice, StreamingVoice):
            return b"", self._whole(voice, request, job)
        if self._has_time(request, playback):
            if speech := self._whole_unless_preempted(voice, request, job):
                return b"", speech
            yield  # so that the request that preempted it goes first
        streamed, worked_s, began = b"", 0.0, time.monotonic()
        for sound in voice.stream(request.text, job, request.speed):
            if not np.isfinite(sound).all():
                raise UserError("The voice made noise in place of speech. Check its model.")
            job.emit(SpeechPart(pcm=(pcm := to_pcm(sound))))
            playback.add(sound)
            streamed, worked_s = streamed + pcm, worked_s + time.monotonic() - began
            yield
            began = time.monotonic()
        self._record_pace(worked_s / max(len(request.text), 1))
        return streamed, Speech(pcm=to_pcm(pause_after(request.text)) if streamed else b"")

    def _whole(self, voice: Voice, request: Synthesise, job: Job) -> Speech:
        make = partial(voice.synthesise, request.text, job, request.speed)
        sound = self.phrases(voice).sound_of(request.text, make) if _is_phrase(request) else make()
        if isinstance(voice, StreamingVoice):
            padded = np.concatenate([sound, pause_after(request.text)])
            return Speech(pcm=to_pcm(padded) if is_sound(sound) else b"")
        return Speech(pcm=to_pcm(sound if request.exact else trim_and_level(sound, request.text)))

    def _has_time(self, request: Synthesise, playback: _PlaybackBuffer) -> bool:
        if self._s_per_character is None:
            return False
        cost_s = _WHOLE_COST * self._s_per_character * len(request.text)
        return playback.slack_s > cost_s + _WHOLE_MARGIN_S

    def _whole_unless_preempted(self, voice: Voice, request: Synthesise, job: Job) -> Speech | None:
        """The whole piece, unless another request comes meanwhile."""
        self._preemptible = attempt = Job(request)
        try:
            job.on_cancel(attempt.cancel)
            # Checked only now, so that a new request is either seen here or sees the attempt.
            return None if self.queue.has_waiting else self._whole(voice, request, attempt)
        except JobCancelled:
            job.checkpoint()
            return None
        finally:
            self._preemptible = None

    def _record_pace(self, latest: float) -> None:
        earlier = self._s_per_character or latest
        self._s_per_character = _PACE_MEMORY * earlier + (1 - _PACE_MEMORY) * latest


def _is_phrase(request: Synthesise) -> bool:
    return request.text in PHRASES.values() and request.speed == 1 and not request.exact
