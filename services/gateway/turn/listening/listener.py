"""The first half of a turn: from the tap to the transcript."""

from dataclasses import dataclass

from common.audio import MIC_MS
from common.messages import Priority
from common.messages.stt import Transcribe
from common.protocol import MAX_UTTERANCE_S, TOO_LONG, Error, Heard
from services.gateway.turn.commands import ScoreAudio
from services.gateway.turn.events import Scored, Transcribed
from services.gateway.turn.jobs import NO_TURN, Orders
from services.gateway.turn.listening import endpointing
from services.gateway.turn.listening.policy import ListenPolicy, SpeechSegment
from services.gateway.turn.listening.utterance import Utterance
from services.gateway.turn.stopwatch import Stopwatch

# In samples, so that audio may arrive at any pace.
_DRAFT_AFTER = 96 * MIC_MS  # transcription runs during the rest of the wait
_TAIL = 300 * MIC_MS  # a soft last sound scores as silence
_PART = 20_000 * MIC_MS  # well inside Whisper's 30 s
_PART_SEARCH = 5_000 * MIC_MS
_BACKLOG = 500 * MIC_MS  # with more than this unscored, a silence may already be over

# On the clock.
_FIRST_AUDIO_S = 8.0
_AUDIO_GAP_S = 2.0
_LONGEST_S = MAX_UTTERANCE_S + 15.0  # for audio that comes in a trickle
_LINK_BACK_S = 0.5  # for the audio that a stalled link was holding

_TOO_LONG = f"A question may last {MAX_UTTERANCE_S} s, and no more was heard. Ask a shorter one."


@dataclass
class _Part:
    job: int | None
    end: int  # of its speech
    text: str | None = None


class Listener:
    def __init__(
        self,
        turn: int,
        orders: Orders,
        stopwatch: Stopwatch,
        usual_wait_ms: int,
        attention: ListenPolicy,
    ) -> None:
        self.closed = False
        self.cut_off = False
        self.turn = turn
        self.stopwatch = stopwatch
        self.latest: SpeechSegment | None = None  # as it was transcribed, before any sifting
        self._orders = orders
        self._attention = attention
        self._give_up_after = attention.give_up_after
        self._usual_wait_ms = usual_wait_ms
        self._stream = orders.new_id()
        self._audio = Utterance()
        self._audio_over = False
        self._audio_due = orders.now + _FIRST_AUDIO_S
        self._close_by = orders.now + _LONGEST_S
        self._parts: list[_Part] = []  # settled stretches of a long utterance
        self._draft: _Part | None = None  # the rest, unless speech resumes
        self._caption_job: int | None = None
        self._caption_due: float | None = None
        self._caption_end = 0

    @property
    def transcript(self) -> str | None:
        words = self._words() if self.closed else None
        return "" if words and self._attention.dismisses(words) else words

    @property
    def draft(self) -> str | None:
        """What the transcript will be, unless the speaker goes on."""
        return self._words() if self._draft else None

    def become(self, turn: int) -> None:
        """What was overheard has turned out to be a question."""
        self.turn = turn
        self._show(self._words())

    def wait_for_words(self, samples: int) -> None:
        if not self._audio_over and not self._words():
            self.closed, self._give_up_after = False, self._audio.samples + samples

    def on_audio(self, pcm: bytes) -> None:
        if self.closed or self._audio_over:
            return
        self._audio_due = self._orders.now + _AUDIO_GAP_S
        start, end = self._audio.append(pcm, self._orders.now)
        if end > start:
            self._orders.give(ScoreAudio(self._stream, start, self._audio.pcm(start, end)))
        if self._audio.is_full and self.turn != NO_TURN:
            self._orders.give(Error(code=TOO_LONG, message=_TOO_LONG, turn=self.turn))

    def wait_for_audio(self) -> None:
        self._audio_due = max(self._audio_due, self._orders.now + _LINK_BACK_S)

    def on_scores(self, scored: Scored) -> None:
        if scored.stream == self._stream and not self.closed:
            self._audio.take_scores(scored.offset, scored.scores, self._orders.now)

    def on_done(self) -> None:
        self._audio_over = True

    def on_transcribed(self, result: Transcribed) -> None:
        if self.is_caption(result.job):
            settled = [part.text or "" for part in self._parts]
            caption = self._sift(result.text, self._settled_to, self._caption_end, is_caption=True)
            self._show(_join([*settled, caption]))
            return
        start = 0
        for part in self._every_part():
            if part.job == result.job:
                part.text = self._sift(result.text, start, part.end)
            start = part.end
        if self._draft and self._draft.job == result.job and not self._draft.text:
            self._on_blank_draft(self._draft.end, had_words=bool(result.text))
        if self.draft is not None:
            self.stopwatch.mark("heard_ms")
        self.advance()
        if not self.closed:
            self._show(self._words())

    def is_caption(self, job: int) -> bool:
        return job == self._caption_job

    def advance(self, *, for_a_skill: bool = False) -> None:
        """`for_a_skill`: one has taken the draft."""
        if self.closed:
            return
        now = self._orders.now
        self._audio.judge_overdue(now)
        if not self._audio_over:
            self.cut_off = now >= self._audio_due
            self._audio_over = self.cut_off or self._audio.is_full or now >= self._close_by
        self._settle_long_speech()
        if self._draft and self._audio.speech.end > self._draft.end:
            self._drop_draft()
        if self._audio_over:
            if not self._audio.unscored_samples:
                self._start_draft(self._audio.samples)
                self.closed = True
        elif self._audio.unscored_samples <= _BACKLOG:
            self._follow_speaker(for_a_skill)

    def _follow_speaker(self, for_a_skill: bool) -> None:
        speech = self._audio.speech
        if speech.silence < _DRAFT_AFTER:
            self._refresh_caption()
            return
        self._start_draft(speech.end + _TAIL)
        words = self._words()
        if words is None:
            self.closed = speech.silence >= endpointing.UNFINISHED_MS * MIC_MS
        elif words or self._audio.samples >= self._give_up_after:  # a cough alone ends nothing
            wait_ms = endpointing.wait_ms(words, self._usual_wait_ms, for_a_skill=for_a_skill)
            self.closed = speech.silence >= wait_ms * MIC_MS

    @property
    def _settled_to(self) -> int:
        return self._parts[-1].end if self._parts else 0

    @property
    def _has_new_speech(self) -> bool:
        return self._audio.speech.end > self._settled_to

    def _settle_long_speech(self) -> None:
        while self._audio.speech.end - self._settled_to > _PART:
            limit = self._settled_to + _PART
            end = self._audio.quietest(limit - _PART_SEARCH, limit)
            self._drop_draft()
            self._orders.abandon(self._caption_job)
            self._parts.append(_Part(self._transcribe(end, Priority.NORMAL), end))

    def _start_draft(self, end: int) -> None:
        if self._draft or not self._has_new_speech:
            return
        self._orders.abandon(self._caption_job)
        if self._audio.speech.end <= self._attention.deaf_until:
            self._pass_over(self._audio.speech.end)
            return
        self.stopwatch.start(self._orders.now - (self._audio.spoke_at or self._orders.now))
        self.stopwatch.mark("paused_ms")
        priority = Priority.NORMAL if self.turn == NO_TURN else Priority.URGENT
        self._draft = _Part(self._transcribe(end, priority), self._audio.speech.end)

    def _on_blank_draft(self, end: int, *, had_words: bool) -> None:
        if self._settled_to < self._attention.name_ends:
            # Whisper may have stopped at the name, so it is given the rest by itself.
            self._pass_over(self._attention.name_ends)
            self._start_draft(end + _TAIL)
        elif had_words:
            self._pass_over(end)

    def _pass_over(self, end: int) -> None:
        """The speech up to there is no part of the question, and is not transcribed with it."""
        self._drop_draft()
        self._parts.append(_Part(None, end, ""))
        self._caption_due = None

    def _sift(self, words: str, after: int, end: int, *, is_caption: bool = False) -> str:
        start = next((one for one, to in self._audio.speech.spans if to > after), after)
        self.latest = SpeechSegment(words, max(start, after), end, is_caption)
        return words and self._attention.sift(self.latest)

    def _drop_draft(self) -> None:
        if self._draft:
            self._orders.abandon(self._draft.job)
            self._draft = None
            self.stopwatch.stop()

    def _transcribe(self, end: int, priority: Priority) -> int:
        pcm = self._audio.pcm(self._settled_to, end)
        return self._orders.start(Transcribe(turn=self.turn, pcm=pcm, priority=priority))

    def _refresh_caption(self) -> None:
        # Not in a pause, where the final transcript may be about to start.
        speaking = self._has_new_speech and not self._audio.speech.silence
        if not speaking or self._draft or self._orders.is_open(self._caption_job):
            return
        now = self._orders.now
        if self._caption_due is None:
            self._caption_due = now + self._attention.caption_every_s
        elif now >= self._caption_due:
            self._caption_due = now + self._attention.caption_every_s
            self._caption_end = self._audio.samples
            pcm = self._audio.pcm(self._settled_to, self._audio.samples)
            self._caption_job = self._orders.start(
                Transcribe(turn=self.turn, pcm=pcm, mode="caption", priority=Priority.BACKGROUND)
            )

    def _every_part(self) -> list[_Part]:
        return [*self._parts, self._draft] if self._draft else self._parts

    def _words(self) -> str | None:
        """All that was said, or None while any of it is being transcribed."""
        texts = [part.text for part in self._every_part()]
        return None if None in texts else _join([text or "" for text in texts])

    def _show(self, words: str | None) -> None:
        if words and self.turn != NO_TURN and not self._attention.dismisses(words):
            self._orders.give(Heard(turn=self.turn, text=words, final=False))


def _join(texts: list[str]) -> str:
    return " ".join(filter(None, texts))
