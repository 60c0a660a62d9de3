"""Turn candidates: sounds that are transcribed, unseen, to find out if they begin a turn."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from common.audio import MIC_MS
from common.protocol import ListeningCause
from services.gateway.turn.events import JobEvent, Transcribed
from services.gateway.turn.handsfree import words
from services.gateway.turn.handsfree.arbiter import Claim
from services.gateway.turn.handsfree.modes import MicModes
from services.gateway.turn.handsfree.own_voice import ECHO_TAIL, OwnVoiceFilter
from services.gateway.turn.handsfree.stream import OpenMicStream, ScoredWindow
from services.gateway.turn.listening.listener import Listener, ListenPolicy, SpeechSegment
from services.gateway.turn.timing import Clock

NewListener = Callable[[int, ListenPolicy], Listener]
Verdict = ListeningCause | Literal["nothing"] | None  # None while it is not known

_WAKE_WORD_LENGTH = 1_500 * MIC_MS
_WAKE_WORD_TAIL = 250 * MIC_MS  # the model fires up to this long before Silero hears the word end
_QUESTION_WITHIN = ListenPolicy.give_up_after  # as after a tap
_FOLLOW_UP_WITHIN = 5_000 * MIC_MS
_SPEECH_WITHIN = 500 * MIC_MS  # of a sound that ducked the reply
_WORDS_WITHIN = 4_000 * MIC_MS
_SLOW_CAPTIONS_S = 2.0  # each costs a transcription, and a television never stops


@dataclass(frozen=True)
class CandidateDeps:
    """What all of one device's candidates share."""

    clock: Clock
    new_listener: NewListener
    stream: OpenMicStream
    own_voice: OwnVoiceFilter


class TurnCandidate(ABC):
    """A possible question, which begins at the moment `start` and has its own listener."""

    def __init__(
        self,
        deps: CandidateDeps,
        modes: MicModes,
        start: int,
        *,
        within: int,
        ignore_until: int = 0,
        wake_word_end: int = 0,
        caption_every_s: float = ListenPolicy.caption_every_s,
    ) -> None:
        self.start = self.fed_to = deps.stream.earliest(start)
        self.created_at = deps.clock.now
        self.ducks = False
        self.claim: Claim | None = None
        self._deps = deps
        self._modes = modes
        policy = ListenPolicy(
            give_up_after=deps.stream.processed - self.start + within,
            ignore_until=ignore_until - self.start,
            wake_word_end=wake_word_end - self.start,
            caption_every_s=caption_every_s,
            filter_words=self._filter_words,
            is_dismissal=self._is_dismissal,
        )
        self.listener = deps.new_listener(modes.usual_wait_ms, policy)

    def feed(self) -> None:
        stream = self._deps.stream
        if self.fed_to < stream.processed:
            self.listener.on_audio(stream.since(self.fed_to))
            self.fed_to = stream.processed

    def on_window(self, window: ScoredWindow) -> None:  # noqa: B027 - optional
        pass

    def on_transcribed(self, result: Transcribed) -> None:
        self.listener.on_transcribed(result)

    def can_ignore(self, failure: JobEvent) -> bool:
        return self.listener.is_caption(failure.job)

    @abstractmethod
    def verdict(self, *, is_best_placed: bool) -> Verdict: ...

    @abstractmethod
    def _filter_words(self, segment: SpeechSegment) -> str: ...

    def _is_dismissal(self, text: str) -> bool:
        return False

    def _is_echo(self, segment: SpeechSegment) -> bool:
        moments = self.start + segment.start, self.start + segment.end
        return self._deps.own_voice.is_echo(segment.words, *moments)


class WakeCandidate(TurnCandidate):
    """The wake word model has fired. A transcript of the word must confirm it."""

    def __init__(self, deps: CandidateDeps, modes: MicModes, score: float) -> None:
        self._fired_at = deps.stream.processed
        super().__init__(
            deps,
            modes,
            self._fired_at - _WAKE_WORD_LENGTH,
            within=_QUESTION_WITHIN,
            ignore_until=self._fired_at + _WAKE_WORD_TAIL,
            wake_word_end=self._fired_at,
        )
        self._score = score
        self._cutoff = deps.stream.wake_cutoff or 1.0
        self.ducks = self._is_sure
        self._word: bytes | None = None  # its audio, once it is over
        self._check: int | None = None
        self._verdict: Verdict = None

    def is_superseded_by(self, score: float) -> bool:
        """Whether a later detection should replace this one, which it does if this is weak."""
        return self._word is not None and not self._is_sure and score > self._score

    def on_window(self, window: ScoredWindow) -> None:
        if self._word is None:
            self._score = max(self._score, window.wake)
            self.ducks = self._is_sure
            if self._deps.stream.processed >= self._fired_at + _WAKE_WORD_TAIL:
                self._word = self._deps.stream.since(self.start)

    def on_transcribed(self, result: Transcribed) -> None:
        if result.job != self._check:
            super().on_transcribed(result)
            return
        similarity = words.ROUGHLY if self._is_sure else words.EXACTLY
        rest = words.after_name(result.text, self._modes.wake_word, similarity)
        self._verdict = "nothing" if rest is None else "wake"

    def verdict(self, *, is_best_placed: bool) -> Verdict:
        if self._word is None and self.listener.is_closed:  # the audio stopped with the word
            self._word = self._deps.stream.since(self.start)
        if self._word is not None and is_best_placed and self._check is None:
            self._check = self.listener.transcribe_clip(self._word)
        return self._verdict

    @property
    def _is_sure(self) -> bool:
        return self._score >= self._cutoff

    def _filter_words(self, segment: SpeechSegment) -> str:
        has_the_word = self.start + segment.start < self._fired_at
        return _without_wake_word(segment.words, self._modes.wake_word, loosely=has_the_word)


class FollowUpCandidate(TurnCandidate):
    """The few seconds after an answer, in which a question needs no wake word."""

    def __init__(
        self, deps: CandidateDeps, modes: MicModes, start: int | None, is_ringing: bool
    ) -> None:
        """`start` is that of any speech that began over the reply's last words."""
        ignore_until = 0 if modes.interrupt else deps.stream.received + ECHO_TAIL
        start = deps.stream.processed if start is None or not modes.interrupt else start
        super().__init__(deps, modes, start, within=_FOLLOW_UP_WITHIN, ignore_until=ignore_until)
        self._was_asked = deps.own_voice.has_just_asked
        self._is_ringing = is_ringing

    def verdict(self, *, is_best_placed: bool) -> Verdict:
        return "follow_up"

    def _filter_words(self, segment: SpeechSegment) -> str:
        is_murmur = words.is_murmur(segment.words) and not self._was_asked
        is_noise = is_murmur or self._is_echo(segment)
        return "" if is_noise else _without_wake_word(segment.words, self._modes.wake_word)

    def _is_dismissal(self, text: str) -> bool:
        return not self._is_ringing and words.is_farewell(text, was_asked=self._was_asked)


@dataclass(frozen=True)
class Triggers:
    """The kinds of words that would make some speech begin a turn."""

    any_words: ListeningCause | None = None
    wake_word: bool = False
    stop: bool = False  # while something is ringing


class SpeechCandidate(TurnCandidate):
    """A sound has begun. It is a turn if its words match one of the triggers."""

    def __init__(
        self, deps: CandidateDeps, modes: MicModes, start: int, triggers: Triggers
    ) -> None:
        every_s = ListenPolicy.caption_every_s if triggers.any_words else _SLOW_CAPTIONS_S
        super().__init__(deps, modes, start, within=_SPEECH_WITHIN, caption_every_s=every_s)
        self.triggers = triggers
        own = deps.own_voice
        # "Yes", said over the last words of a question, is its answer.
        self._is_asked = own.has_just_asked and own.playback.unplayed_s < 1.5

    def verdict(self, *, is_best_placed: bool) -> Verdict:
        segment = self.listener.latest
        if segment and (cause := self._cause(segment)):
            if cause == "wake":
                self.listener.wait_for_words(_QUESTION_WITHIN)
            return cause
        if self.listener.transcript is not None or (segment and segment.end > _WORDS_WITHIN):
            return "nothing"
        is_long = self.fed_to - self.start > 2 * _WORDS_WITHIN
        return "nothing" if is_long and not self.listener.is_transcribing else None

    def _cause(self, segment: SpeechSegment) -> ListeningCause | None:
        text, triggers = segment.words, self.triggers
        if not text or self._is_echo(segment):
            return None
        if triggers.wake_word and self._after_wake_word(text) is not None:
            return "wake"
        if triggers.stop and not segment.is_caption and words.is_stop_request(text):
            return "interruption"
        # A caption cuts through a word, so its last one counts for nothing.
        sure = text.rpartition(" ")[0] if segment.is_caption else text
        if not (triggers.any_words and sure) or (words.is_backchannel(sure) and not self._is_asked):
            return None
        is_farewell = words.is_farewell(sure, was_asked=self._is_asked)
        is_over = triggers.any_words == "speech" and is_farewell
        return None if is_over and not triggers.stop else triggers.any_words

    def _filter_words(self, segment: SpeechSegment) -> str:
        if not self.listener.has_turn and not self._cause(segment):
            return ""
        rest = self._after_wake_word(segment.words) if self.triggers.wake_word else None
        return _without_wake_word(segment.words, self._modes.wake_word) if rest is None else rest

    def _after_wake_word(self, text: str) -> str | None:
        return words.after_name(text, self._modes.wake_word, words.CLOSELY, called=True)


def tap_policy(modes: MicModes) -> ListenPolicy:
    """Removes the wake word, which people say even after a tap."""
    return ListenPolicy(
        filter_words=lambda segment: _without_wake_word(segment.words, modes.wake_word)
    )


def _without_wake_word(text: str, name: str, *, loosely: bool = False) -> str:
    if not name:
        return text
    similarity = words.ROUGHLY if loosely else words.EXACTLY
    rest = words.after_name(text, name, similarity, called=not loosely)
    return text if rest is None else rest
