"""Sounds that may be meant for the device. Each is listened to, unseen, until that is known."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from common.audio import MIC_MS
from common.messages import Priority
from common.messages.stt import Transcribe
from common.protocol import ListeningCause
from services.gateway.turn.events import JobEvent, Transcribed
from services.gateway.turn.handsfree import words
from services.gateway.turn.handsfree.arbiter import Claim
from services.gateway.turn.handsfree.modes import MicModes
from services.gateway.turn.handsfree.own_voice import ECHO_TAIL, OwnVoiceFilter
from services.gateway.turn.handsfree.stream import OpenMicStream, ScoredWindow
from services.gateway.turn.jobs import NO_TURN, Orders
from services.gateway.turn.listening.listener import Listener
from services.gateway.turn.listening.policy import ListenPolicy, SpeechSegment
from services.gateway.turn.stopwatch import Stopwatch

Verdict = ListeningCause | Literal["nothing"] | None  # None while it is not known

_WORD_TAKES = 1_500 * MIC_MS
_WORD_RINGS_ON = 250 * MIC_MS  # the model fires up to this long before Silero hears the word end
_QUESTION_WITHIN = ListenPolicy.give_up_after  # as after a tap
_FOLLOW_UP_WITHIN = 5_000 * MIC_MS
_SPEECH_WITHIN = 500 * MIC_MS  # of a sound that ducked the reply
_WORDS_WITHIN = 4_000 * MIC_MS
_SLOW_CAPTIONS_S = 2.0  # each costs a transcription, and a television never stops


@dataclass(frozen=True)
class CandidateDeps:
    """What all of one device's calls share."""

    orders: Orders
    stream: OpenMicStream
    own_voice: OwnVoiceFilter


class TurnCandidate(ABC):
    """A question's audio, from the moment `start` in the microphone's stream."""

    def __init__(
        self,
        ears: CandidateDeps,
        modes: MicModes,
        start: int,
        *,
        within: int,
        deaf_to: int = 0,
        name_ends: int = 0,
        caption_every_s: float = ListenPolicy.caption_every_s,
    ) -> None:
        self.start = self.fed_to = ears.stream.earliest(start)
        self.made_at = ears.orders.now
        self.ducks = False
        self.claim: Claim | None = None
        self._ears = ears
        self._modes = modes
        manner = ListenPolicy(
            give_up_after=ears.stream.heard - self.start + within,
            deaf_until=deaf_to - self.start,
            name_ends=name_ends - self.start,
            caption_every_s=caption_every_s,
            sift=self._sift,
            dismisses=self._dismisses,
        )
        stopwatch = Stopwatch(ears.orders)
        self.listening = Listener(NO_TURN, ears.orders, stopwatch, modes.usual_wait_ms, manner)

    def feed(self) -> None:
        stream = self._ears.stream
        if self.fed_to < stream.heard:
            self.listening.on_audio(stream.since(self.fed_to))
            self.fed_to = stream.heard

    def on_window(self, window: ScoredWindow) -> None:  # noqa: B027 - most have no use for it
        pass

    def on_transcribed(self, result: Transcribed) -> None:
        self.listening.on_transcribed(result)

    def survives(self, failure: JobEvent) -> bool:
        return self.listening.is_caption(failure.job)

    @abstractmethod
    def judge(self, *, is_best_placed: bool) -> Verdict: ...

    @abstractmethod
    def _sift(self, stretch: SpeechSegment) -> str: ...

    def _dismisses(self, text: str) -> bool:
        return False

    def _is_echo(self, stretch: SpeechSegment) -> bool:
        moments = self.start + stretch.start, self.start + stretch.end
        return self._ears.own_voice.is_echo(stretch.words, *moments)


class WakeCandidate(TurnCandidate):
    """The model has heard the wake word, and the transcript is to bear it out."""

    def __init__(self, ears: CandidateDeps, modes: MicModes, score: float) -> None:
        self._fired_at = ears.stream.heard
        super().__init__(
            ears,
            modes,
            self._fired_at - _WORD_TAKES,
            within=_QUESTION_WITHIN,
            deaf_to=self._fired_at + _WORD_RINGS_ON,
            name_ends=self._fired_at,
        )
        self._score = score
        self._cutoff = ears.stream.wake_cutoff or 1.0
        self.ducks = self._is_sure
        self._word: bytes | None = None  # its audio, once it is over
        self._check: int | None = None
        self._verdict: Verdict = None

    def gives_way_to(self, score: float) -> bool:
        """A later word, if this one was only a suspicion."""
        return self._word is not None and not self._is_sure and score > self._score

    def on_window(self, window: ScoredWindow) -> None:
        if self._word is None:
            self._score = max(self._score, window.wake)
            self.ducks = self._is_sure
            if self._ears.stream.heard >= self._fired_at + _WORD_RINGS_ON:
                self._word = self._ears.stream.since(self.start)

    def on_transcribed(self, result: Transcribed) -> None:
        if result.job != self._check:
            super().on_transcribed(result)
            return
        likeness = words.ROUGHLY if self._is_sure else words.EXACTLY
        rest = words.after_name(result.text, self._modes.name, likeness)
        self._verdict = "nothing" if rest is None else "wake"

    def judge(self, *, is_best_placed: bool) -> Verdict:
        if self._word is None and self.listening.closed:  # the audio stopped with the word
            self._word = self._ears.stream.since(self.start)
        if self._word is not None and is_best_placed and self._check is None:
            check = Transcribe(turn=NO_TURN, pcm=self._word, priority=Priority.URGENT)
            self._check = self._ears.orders.start(check)
        return self._verdict

    @property
    def _is_sure(self) -> bool:
        return self._score >= self._cutoff

    def _sift(self, stretch: SpeechSegment) -> str:
        has_the_word = self.start + stretch.start < self._fired_at
        return _less_name(stretch.words, self._modes.name, loosely=has_the_word)


class FollowUpCandidate(TurnCandidate):
    def __init__(
        self, ears: CandidateDeps, modes: MicModes, start: int | None, is_ringing: bool
    ) -> None:
        """`start` is that of any speech that began over the reply's last words."""
        deaf_to = 0 if modes.interrupt else ears.stream.received + ECHO_TAIL
        start = ears.stream.heard if start is None or not modes.interrupt else start
        super().__init__(ears, modes, start, within=_FOLLOW_UP_WITHIN, deaf_to=deaf_to)
        self._was_asked = ears.own_voice.has_just_asked
        self._is_ringing = is_ringing

    def judge(self, *, is_best_placed: bool) -> Verdict:
        return "follow_up"

    def _sift(self, stretch: SpeechSegment) -> str:
        is_noise = self._is_echo(stretch) or (
            words.is_murmur(stretch.words) and not self._was_asked
        )
        return "" if is_noise else _less_name(stretch.words, self._modes.name)

    def _dismisses(self, text: str) -> bool:
        return not self._is_ringing and words.is_farewell(text, was_asked=self._was_asked)


@dataclass(frozen=True)
class Triggers:
    """Which words would make speech a turn."""

    any_words: ListeningCause | None = None
    name: bool = False
    hush: bool = False


class SpeechCandidate(TurnCandidate):
    """Someone, or something, has begun to sound."""

    def __init__(self, ears: CandidateDeps, modes: MicModes, start: int, wanted: Triggers) -> None:
        every_s = ListenPolicy.caption_every_s if wanted.any_words else _SLOW_CAPTIONS_S
        super().__init__(ears, modes, start, within=_SPEECH_WITHIN, caption_every_s=every_s)
        self.wanted = wanted
        own = ears.own_voice
        # "Yes", said over the last words of a question, is its answer.
        self._is_asked = own.has_just_asked and own.playback.unplayed_s < 1.5

    def judge(self, *, is_best_placed: bool) -> Verdict:
        stretch = self.listening.latest
        if stretch and (cause := self._cause(stretch)):
            if cause == "wake":
                self.listening.wait_for_words(_QUESTION_WITHIN)
            return cause
        if self.listening.transcript is not None or (stretch and stretch.end > _WORDS_WITHIN):
            return "nothing"
        is_long = self.fed_to - self.start > 2 * _WORDS_WITHIN
        return "nothing" if is_long and not self._ears.orders.has_jobs(NO_TURN) else None

    def _cause(self, stretch: SpeechSegment) -> ListeningCause | None:
        text, wanted = stretch.words, self.wanted
        if not text or self._is_echo(stretch):
            return None
        if wanted.name and self._after_name(text) is not None:
            return "wake"
        if wanted.hush and not stretch.is_caption and words.is_stop_request(text):
            return "interruption"
        # A caption cuts through a word, so its last one counts for nothing.
        sure = text.rpartition(" ")[0] if stretch.is_caption else text
        if not (wanted.any_words and sure) or (words.is_backchannel(sure) and not self._is_asked):
            return None
        is_over = wanted.any_words == "speech" and words.is_farewell(sure, was_asked=self._is_asked)
        return None if is_over and not wanted.hush else wanted.any_words

    def _sift(self, stretch: SpeechSegment) -> str:
        if self.listening.turn == NO_TURN and not self._cause(stretch):
            return ""
        rest = self._after_name(stretch.words) if self.wanted.name else None
        return _less_name(stretch.words, self._modes.name) if rest is None else rest

    def _after_name(self, text: str) -> str | None:
        return words.after_name(text, self._modes.name, words.CLOSELY, called=True)


def tap_policy(modes: MicModes) -> ListenPolicy:
    """People call the device by its name even after a tap."""
    return ListenPolicy(sift=lambda stretch: _less_name(stretch.words, modes.name))


def _less_name(text: str, name: str, *, loosely: bool = False) -> str:
    if not name:
        return text
    likeness = words.ROUGHLY if loosely else words.EXACTLY
    rest = words.after_name(text, name, likeness, called=not loosely)
    return text if rest is None else rest
