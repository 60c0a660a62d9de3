"""Transcribing a question as it is spoken, and deciding when it is over."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from common.audio import MIC_MS, MIC_RATE
from common.messages import Priority
from common.messages.stt import Transcribe
from common.protocol import MAX_UTTERANCE_S, TOO_LONG, Error, Heard
from services.gateway.turn.commands import ScoreAudio
from services.gateway.turn.events import Scored, Transcribed
from services.gateway.turn.io import TurnIO
from services.gateway.turn.jobs import NO_TURN
from services.gateway.turn.listening import endpointing
from services.gateway.turn.listening.utterance import Utterance
from services.gateway.turn.timing import Stopwatch

# In samples, so that audio may arrive at any pace.
_DRAFT_AFTER = 96 * MIC_MS  # of silence; transcription then runs during the rest of the wait
_TAIL = 300 * MIC_MS  # a soft last sound scores as silence
_PART = 20_000 * MIC_MS  # well inside Whisper's 30 s
_PART_SEARCH = 5_000 * MIC_MS
_BACKLOG = 500 * MIC_MS  # with more than this unscored, a silence may already be over

# In seconds, by the clock.
_FIRST_AUDIO_S = 8.0
_AUDIO_GAP_S = 2.0
_LONGEST_S = MAX_UTTERANCE_S + 15.0  # for audio that comes in a trickle
_RECONNECT_GRACE_S = 0.5  # for the audio that a stalled connection was holding

_TOO_LONG = f"A question may last {MAX_UTTERANCE_S} s, and no more was heard. Ask a shorter one."


class SpeechSegment(NamedTuple):
    """Some transcribed words, and where their speech lies in the question's audio."""

    words: str
    start: int
    end: int
    is_caption: bool = False  # the speaker had not paused


@dataclass(frozen=True)
class ListenPolicy:
    """Which audio and words count as the question. Positions are in samples."""

    give_up_after: int = 8 * MIC_RATE  # a small child may take a while to begin
    ignore_until: int = 0  # speech that has ended by here is not part of the question
    wake_word_end: int = 0
    caption_every_s: float = 0.7
    filter_words: Callable[[SpeechSegment], str] = lambda segment: segment.words
    is_dismissal: Callable[[str], bool] = lambda _: False  # such as "no thanks"; it gets no answer


@dataclass
class _Part:
    job: int | None
    end: int  # of its speech
    text: str | None = None


class Listener:
    """Takes a question's audio and the VAD's scores, and gives captions and a transcript.

    In each pause it transcribes a draft, which becomes the transcript unless the speech resumes.
    """

    def __init__(self, io: TurnIO, usual_wait_ms: int, policy: ListenPolicy) -> None:
        self.is_closed = False  # the question is over, though its words may not be known yet
        self.audio_cut_off = False
        self.turn = NO_TURN
        self.stopwatch = Stopwatch()
        self.latest: SpeechSegment | None = None  # as it was transcribed, before any filtering
        self._clock = io.clock
        self._commands = io.commands
        self._jobs = io.jobs
        self._policy = policy
        self._give_up_after = policy.give_up_after
        self._usual_wait_ms = usual_wait_ms
        self._stream = next(io.stream_ids)
        self._audio = Utterance()
        self._audio_over = False
        self._audio_due = io.clock.now + _FIRST_AUDIO_S
        self._close_by = io.clock.now + _LONGEST_S
        self._parts: list[_Part] = []  # the finished parts of a long utterance
        self._draft: _Part | None = None  # the rest, unless speech resumes
        self._caption_job: int | None = None
        self._caption_due: float | None = None
        self._caption_end = 0

    @property
    def transcript(self) -> str | None:
        words = self._words() if self.is_closed else None
        return "" if words and self._policy.is_dismissal(words) else words

    @property
    def draft(self) -> str | None:
        """What the transcript will be, unless the speaker goes on."""
        return self._words() if self._draft else None

    @property
    def has_turn(self) -> bool:
        """False while it hears hands-free audio that may not be meant for the device."""
        return self.turn != NO_TURN

    @property
    def is_transcribing(self) -> bool:
        return bool(self._jobs.of_turn(self.turn))

    def assign_to(self, turn: int) -> None:
        for job in self._jobs.of_turn(self.turn):
            self._jobs.update(job, turn=turn)
        self.turn = turn
        self._show(self._words())

    def abandon(self) -> None:
        self._jobs.abandon_all(self.turn)

    def transcribe_clip(self, pcm: bytes) -> int:
        """Starts a job for audio that is not part of the question, such as the wake word."""
        return self._jobs.start(Transcribe(turn=self.turn, pcm=pcm, priority=Priority.URGENT))

    def wait_for_words(self, samples: int) -> None:
        if not self._audio_over and not self._words():
            self.is_closed, self._give_up_after = False, self._audio.samples + samples

    def on_audio(self, pcm: bytes) -> None:
        if self.is_closed or self._audio_over:
            return
        self._audio_due = self._clock.now + _AUDIO_GAP_S
        start, end = self._audio.append(pcm, self._clock.now)
        if end > start:
            self._commands.emit(ScoreAudio(self._stream, start, self._audio.pcm(start, end)))
        if self._audio.is_full and self.has_turn:
            self._commands.emit(Error(code=TOO_LONG, message=_TOO_LONG, turn=self.turn))

    def wait_for_audio(self) -> None:
        self._audio_due = max(self._audio_due, self._clock.now + _RECONNECT_GRACE_S)

    def on_scores(self, scored: Scored) -> None:
        if scored.stream == self._stream and not self.is_closed:
            self._audio.add_scores(scored.offset, scored.scores, self._clock.now)

    def on_done(self) -> None:
        self._audio_over = True

    def on_transcribed(self, result: Transcribed) -> None:
        if self.is_caption(result.job):
            settled = [part.text or "" for part in self._parts]
            caption = self._filter_words(
                result.text, self._parts_end, self._caption_end, is_caption=True
            )
            self._show(_join([*settled, caption]))
            return
        start = 0
        for part in self._every_part():
            if part.job == result.job:
                part.text = self._filter_words(result.text, start, part.end)
            start = part.end
        if self._draft and self._draft.job == result.job and not self._draft.text:
            self._on_blank_draft(self._draft.end, had_words=bool(result.text))
        if self.draft is not None:
            self.stopwatch.mark("heard_ms", self._clock.now)
        self.advance()
        if not self.is_closed:
            self._show(self._words())

    def is_caption(self, job: int) -> bool:
        return job == self._caption_job

    def advance(self, *, for_a_skill: bool = False) -> None:
        """Starts what is due, and closes the question if it is over.

        `for_a_skill` says that a skill has matched the draft, so a shorter silence may end it.
        """
        if self.is_closed:
            return
        now = self._clock.now
        self._audio.score_overdue(now)
        if not self._audio_over:
            self.audio_cut_off = now >= self._audio_due
            self._audio_over = self.audio_cut_off or self._audio.is_full or now >= self._close_by
        self._split_long_speech()
        if self._draft and self._audio.speech.end > self._draft.end:
            self._drop_draft()
        if self._audio_over:
            if not self._audio.unscored_samples:
                self._start_draft(self._audio.samples)
                self.is_closed = True
        elif self._audio.unscored_samples <= _BACKLOG:
            self._detect_end(for_a_skill)

    def _detect_end(self, for_a_skill: bool) -> None:
        speech = self._audio.speech
        if speech.silence < _DRAFT_AFTER:
            self._refresh_caption()
            return
        self._start_draft(speech.end + _TAIL)
        words = self._words()
        if words is None:
            self.is_closed = speech.silence >= endpointing.UNFINISHED_MS * MIC_MS
        elif words or self._audio.samples >= self._give_up_after:  # a cough alone ends nothing
            wait_ms = endpointing.wait_ms(words, self._usual_wait_ms, for_a_skill=for_a_skill)
            self.is_closed = speech.silence >= wait_ms * MIC_MS

    @property
    def _parts_end(self) -> int:
        return self._parts[-1].end if self._parts else 0

    @property
    def _has_new_speech(self) -> bool:
        return self._audio.speech.end > self._parts_end

    def _split_long_speech(self) -> None:
        while self._audio.speech.end - self._parts_end > _PART:
            limit = self._parts_end + _PART
            end = self._audio.quietest(limit - _PART_SEARCH, limit)
            self._drop_draft()
            self._jobs.abandon(self._caption_job)
            self._parts.append(_Part(self._transcribe(end, Priority.NORMAL), end))

    def _start_draft(self, end: int) -> None:
        if self._draft or not self._has_new_speech:
            return
        self._jobs.abandon(self._caption_job)
        if self._audio.speech.end <= self._policy.ignore_until:
            self._skip_to(self._audio.speech.end)
            return
        self.stopwatch.started_at = self._audio.spoke_at or self._clock.now
        self.stopwatch.mark("paused_ms", self._clock.now)
        priority = Priority.URGENT if self.has_turn else Priority.NORMAL
        self._draft = _Part(self._transcribe(end, priority), self._audio.speech.end)

    def _on_blank_draft(self, end: int, *, had_words: bool) -> None:
        if self._parts_end < self._policy.wake_word_end:
            # Whisper may have stopped at the wake word, so it is given the rest by itself.
            self._skip_to(self._policy.wake_word_end)
            self._start_draft(end + _TAIL)
        elif had_words:
            self._skip_to(end)

    def _skip_to(self, end: int) -> None:
        """Leaves the speech up to `end` out of the question."""
        self._drop_draft()
        self._parts.append(_Part(None, end, ""))
        self._caption_due = None

    def _filter_words(self, words: str, after: int, end: int, *, is_caption: bool = False) -> str:
        start = next((one for one, to in self._audio.speech.spans if to > after), after)
        self.latest = SpeechSegment(words, max(start, after), end, is_caption)
        return words and self._policy.filter_words(self.latest)

    def _drop_draft(self) -> None:
        if self._draft:
            self._jobs.abandon(self._draft.job)
            self._draft = None
            self.stopwatch.reset()

    def _transcribe(self, end: int, priority: Priority) -> int:
        pcm = self._audio.pcm(self._parts_end, end)
        return self._jobs.start(Transcribe(turn=self.turn, pcm=pcm, priority=priority))

    def _refresh_caption(self) -> None:
        # Not in a pause, where the final transcript may be about to start.
        speaking = self._has_new_speech and not self._audio.speech.silence
        if not speaking or self._draft or self._jobs.is_open(self._caption_job):
            return
        now = self._clock.now
        if self._caption_due is None:
            self._caption_due = now + self._policy.caption_every_s
        elif now >= self._caption_due:
            self._caption_due = now + self._policy.caption_every_s
            self._caption_end = self._audio.samples
            pcm = self._audio.pcm(self._parts_end, self._audio.samples)
            self._caption_job = self._jobs.start(
                Transcribe(turn=self.turn, pcm=pcm, mode="caption", priority=Priority.BACKGROUND)
            )

    def _every_part(self) -> list[_Part]:
        return [*self._parts, self._draft] if self._draft else self._parts

    def _words(self) -> str | None:
        """All that was said, or None while any of it is being transcribed."""
        texts = [part.text for part in self._every_part()]
        return None if None in texts else _join([text or "" for text in texts])

    def _show(self, words: str | None) -> None:
        if words and self.has_turn and not self._policy.is_dismissal(words):
            self._commands.emit(Heard(turn=self.turn, text=words, final=False))


def _join(texts: list[str]) -> str:
    return " ".join(filter(None, texts))
