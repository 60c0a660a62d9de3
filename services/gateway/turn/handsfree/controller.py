"""The entry point of hands-free listening."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from common.audio import MIC_MS, MIC_RATE, VAD_WINDOW
from common.audio.speech_spans import START_SCORE, STAY_SCORE
from common.messages.vad import RoomScores
from common.protocol import Duck, ListeningCause, Mic, ReplyAudio
from services.gateway.turn.commands import CommandBuffer
from services.gateway.turn.device import DeviceState
from services.gateway.turn.events import (
    JobEvent,
    MicAudio,
    MicrophoneEvent,
    PlayedAt,
    Transcribed,
)
from services.gateway.turn.handsfree import candidates
from services.gateway.turn.handsfree.arbiter import DeviceArbiter, strength_of
from services.gateway.turn.handsfree.candidates import (
    CandidateDeps,
    FollowUpCandidate,
    NewListener,
    SpeechCandidate,
    Triggers,
    TurnCandidate,
    WakeCandidate,
)
from services.gateway.turn.handsfree.modes import MicModes
from services.gateway.turn.handsfree.own_voice import ECHO_TAIL, OwnVoiceFilter
from services.gateway.turn.handsfree.played_track import PlayedTrack
from services.gateway.turn.handsfree.stream import BATCH, HELD_S, OpenMicStream, ScoredWindow
from services.gateway.turn.listening.listener import Listener, ListenPolicy
from services.gateway.turn.speaking.playback import Playback
from services.gateway.turn.timing import Clock

_PRE_ROLL = 300 * MIC_MS  # Silero is late for a soft first syllable
_SPEECH_WINDOWS = 2  # a shorter sound does not count as speech
_ECHO_ONLY_AFTER = 400 * MIC_MS  # speech with nothing above the echo for this long is only the echo
_ONE_WORD = 1_500 * MIC_MS
# A score between this and the model's cutoff counts only if the transcript has the exact word.
_WEAK_WAKE_SCORE, _WEAK_WAKE_SCORE_OVER_ECHO = 0.1, 0.4
_LONGEST_DUCK_S = 4.0
_STREAM_GAP_S = 1.0

# After this many false alarms in one reply, only speech ducks it; and then nothing does.
_FALSE_DUCKS, _ALL_FALSE_DUCKS = 2, 4
_MOST_FOLLOW_UPS = 20  # in a row; or it would talk with a television all evening


class TurnView(NamedTuple):
    """All that hands-free listening knows of the latest turn. The defaults mean there is none."""

    number: int | None = None
    playback: Playback = Playback(paced=True)
    is_active: bool = False
    is_hearing: bool = False
    is_speaking: bool = False
    by_tap: bool = False
    is_notification: bool = False
    was_answered: bool = False
    action: str = ""


class TurnStart(NamedTuple):
    """A candidate that has turned out to be a question."""

    cause: ListeningCause
    listener: Listener
    pre_roll_ms: int


class HandsFree:
    """Watches an open microphone, and tells the conversation when to begin a turn."""

    def __init__(
        self,
        clock: Clock,
        commands: CommandBuffer,
        device: DeviceState,
        arbiter: DeviceArbiter,
        new_listener: NewListener,
    ) -> None:
        self.modes = MicModes()
        self._clock = clock
        self._commands = commands
        self._device = device
        self._arbiter = arbiter
        self._mic = Mic(mode="tap")
        self._track = PlayedTrack()
        self._stream = OpenMicStream(clock, commands, self._track)
        self._own_voice = OwnVoiceFilter(self._track, clock, arbiter)
        self._deps = CandidateDeps(clock, new_listener, self._stream, self._own_voice)
        self._candidate: TurnCandidate | None = None  # that has no verdict yet
        self._question: TurnCandidate | None = None  # that has become the turn
        self._active_turn: int | None = None
        self._is_ducked = False
        self._false_ducks = self._follow_ups = 0
        self._audio_at = -math.inf
        self._wake_score = 0.0
        # Moments in the stream.
        self._speech_from: int | None = None
        self._over_echo_at = -60 * MIC_RATE
        self._handled_to = 0
        self._other_device_to = 0  # the end of a question that another device is answering

    @property
    def is_busy(self) -> bool:
        """Whether it needs ticks, in case the audio or the VAD stops."""
        return self._candidate is not None or self.backlog_s > _STREAM_GAP_S

    @property
    def backlog_s(self) -> float:
        return (self._stream.received - self._stream.processed) / MIC_RATE

    @property
    def tap_policy(self) -> ListenPolicy:
        return candidates.tap_policy(self.modes)

    def feeds(self, listener: Listener) -> bool:
        return self._question is not None and self._question.listener is listener

    def configure(self, settings: dict[str, Any], mic: Mic | None = None) -> None:
        self._mic = mic or self._mic
        before, self.modes = self.modes, MicModes.of(self._mic, settings)
        if self.modes != before:
            self.drop_candidate()
        if before.is_on and not self.modes.is_on:
            self.flush_question()
            self._stream.clear()
            self._track.stop()
            self._question = self._active_turn = self._speech_from = None

    def drop_candidate(self) -> None:
        """Drops the candidate that has no verdict yet, if there is one."""
        if candidate := self._candidate:
            self._candidate, self._handled_to = None, self._stream.processed
            candidate.listener.abandon()
            if candidate.claim:
                self._arbiter.withdraw(candidate.claim)

    def flush_question(self) -> None:
        """Ends the question, and gives its listener the audio that the VAD has not scored yet."""
        if question := self._question:
            question.feed()
            question.listener.on_audio(self._stream.unprocessed)
            question.listener.on_done()

    def on_reply_audio(self, audio: ReplyAudio, is_paced: bool) -> None:
        if self.modes.is_on and is_paced:
            self._track.add(audio)
        elif self.modes.is_on:
            self._track.assume(audio, self._stream.received)

    def on_microphone(self, event: MicrophoneEvent) -> None:
        if not self.modes.is_on:
            return
        if isinstance(event, MicAudio):
            if self._clock.now - self._audio_at >= _STREAM_GAP_S:  # any echo has died away
                self._own_voice.spoke_to -= ECHO_TAIL
            self._audio_at = self._clock.now
            self._stream.add(event.pcm)
        elif isinstance(event, RoomScores):
            self._stream.on_scores(event)
        elif isinstance(event, PlayedAt):
            moment = self._stream.received + event.ahead
            self._track.report(event.turn, event.samples, moment, is_exact=event.is_exact)
        elif self._candidate:
            self._candidate.listener.on_scores(event)

    def on_job(self, event: JobEvent) -> None:
        if self._candidate and isinstance(event, Transcribed):
            self._candidate.on_transcribed(event)
        elif self._candidate and not self._candidate.can_ignore(event):
            self.drop_candidate()

    def process_audio(self, turn: TurnView) -> None:
        """Sends new audio to the VAD, and looks for candidates in what it has scored."""
        if turn.is_speaking:
            self._own_voice.spoke_to = self._stream.received
            self._arbiter.note_reply(turn.playback, self._clock.now)
        if not self.modes.is_on:
            return
        if turn.is_hearing:
            self._handled_to = self._stream.received
        self._stream.publish(wake=self.modes.wake, cancel_echo=self.modes.cancel_echo)
        self._stream.pass_overdue()
        taken = 0
        while window := self._stream.take():
            self._on_window(window, turn)
            if not (taken := taken + 1) % BATCH:
                self._feed()
        self._feed()

    def poll(self, turn: TurnView) -> TurnStart | None:
        """Returns the turn that is to begin now, if there is one."""
        if self._question and not (turn.is_hearing and turn.number == self._question.listener.turn):
            self._question = None
            if turn.is_active:
                self.drop_candidate()  # or a follow-up with the wake word gets two answers
        if self.modes.is_on and turn.number is not None:
            self._track_turn(turn)
        candidate = self._candidate
        if not (candidate and (cause := self._decide(candidate))):
            return None
        self._candidate, self._question = None, candidate
        self._follow_ups = self._follow_ups + 1 if cause == "follow_up" else 0
        pre_roll_ms = (self._stream.received - candidate.start) // MIC_MS
        return TurnStart(cause, candidate.listener, pre_roll_ms)

    def update_ducking(self) -> None:
        """Has the client pause the reply while a candidate may be an interruption."""
        candidate, since = self._candidate, self._clock.now - _LONGEST_DUCK_S
        ducks = bool(candidate and candidate.ducks and candidate.created_at > since)
        if ducks != self._is_ducked:
            self._is_ducked = ducks
            self._commands.emit(Duck(on=ducks))
            if ducks:
                self._track.pause(self._stream.received)
            else:
                self._track.resume()

    def _feed(self) -> None:
        for candidate in filter(None, (self._candidate, self._question)):
            candidate.feed()

    def _track_turn(self, turn: TurnView) -> None:
        if turn.playback.sent:
            self._own_voice.playback = turn.playback
        if turn.is_active and turn.number != self._active_turn:
            self._active_turn, self._false_ducks = turn.number, 0
            if turn.by_tap:
                self._follow_ups = 0
            if not turn.playback.sent:
                self._track.stop()
        elif not turn.is_active and turn.number == self._active_turn:
            self._active_turn = None
            if turn.playback.unplayed:
                self._track.stop()
            if self._invites_follow_up(turn) and not isinstance(self._candidate, WakeCandidate):
                start = self._candidate.start if self._candidate else None
                self.drop_candidate()
                self._candidate = FollowUpCandidate(
                    self._deps, self.modes, start, self._device.is_ringing
                )
                self._candidate.feed()

    def _invites_follow_up(self, turn: TurnView) -> bool:
        if self.modes.open or not turn.was_answered or self._follow_ups >= _MOST_FOLLOW_UPS:
            return False
        if turn.playback.sent_text.endswith("?") and not turn.is_notification:
            return True
        was_a_stop = turn.action.endswith((".stop", ".snooze"))
        is_over = turn.is_notification or was_a_stop or self._device.has_music
        return self.modes.follow_up and not is_over

    def _decide(self, candidate: TurnCandidate) -> ListeningCause | None:
        candidate.listener.advance()
        claim, is_first_word = candidate.claim, candidate.fed_to - candidate.start < _ONE_WORD
        if claim and isinstance(candidate, SpeechCandidate) and is_first_word:
            claim.strength = self._strength()
        standing = self._arbiter.standing(claim, self._clock.now) if claim else "won"
        verdict = candidate.verdict(is_best_placed=standing in ("leads", "won"))
        if standing == "lost" or verdict == "nothing":
            self._false_ducks += candidate.ducks
            self.drop_candidate()
            if standing == "lost":
                self._other_device_to = self._stream.processed + _ONE_WORD
            return None
        if not verdict or standing != "won":
            return None
        if claim:
            claim.has_won = True
        return verdict

    def _on_window(self, window: ScoredWindow, turn: TurnView) -> None:
        moment = self._stream.processed
        if window.speech < (START_SCORE if self._speech_from is None else STAY_SCORE):
            self._speech_from = None
        elif self._speech_from is None:
            self._speech_from = moment - VAD_WINDOW
        if self._speech_from is not None and moment <= self._other_device_to:
            self._other_device_to = moment + _ONE_WORD
        is_onset = bool(window.over_echo) and moment - self._over_echo_at > VAD_WINDOW
        if window.over_echo is not False:
            self._over_echo_at = moment
        if self._candidate:
            self._candidate.on_window(window)
        faint = _WEAK_WAKE_SCORE if window.over_echo is None else _WEAK_WAKE_SCORE_OVER_ECHO
        before, self._wake_score = self._wake_score, window.wake
        if any(before < line <= window.wake for line in (faint, self._stream.wake_cutoff or 1.0)):
            self._on_wake_word(window.wake, turn)
        elif not self._candidate and moment > self._handled_to and (is_onset or self._is_speech):
            self._on_sound(turn)

    @property
    def _is_speech(self) -> bool:
        moment, began = self._stream.processed, self._speech_from
        is_long_enough = began is not None and moment - began >= _SPEECH_WINDOWS * VAD_WINDOW
        return is_long_enough and moment - self._over_echo_at <= _ECHO_ONLY_AFTER

    def _on_wake_word(self, score: float, turn: TurnView) -> None:
        candidate, is_weak = self._candidate, score < (self._stream.wake_cutoff or 1.0)
        if isinstance(candidate, SpeechCandidate) and is_weak:
            # A weak detection must not throw away the speech that is being transcribed.
            candidate.triggers = replace(candidate.triggers, wake_word=True)
            return
        if isinstance(candidate, WakeCandidate) and not candidate.is_superseded_by(score):
            return
        may_be_echo = self._stream.processed - self._own_voice.spoke_to <= ECHO_TAIL
        if not self.modes.wake or (may_be_echo and self._own_voice.has_said(self.modes.wake_word)):
            return
        if turn.is_hearing and not isinstance(self._question, FollowUpCandidate):
            self._arbiter.add_claim(self._clock.now, math.inf, has_won=True)
            return
        self.drop_candidate()
        self._candidate = WakeCandidate(self._deps, self.modes, score)
        # A device that is following up would take the question in any case.
        strength = math.inf if self._question else self._strength()
        self._candidate.claim = self._arbiter.add_claim(self._clock.now, strength)

    def _on_sound(self, turn: TurnView) -> None:
        modes, moment, is_speech = self.modes, self._stream.processed, self._is_speech
        interrupts = modes.interrupt and turn.is_speaking and self._track.knows(turn.number)
        may_be_echo = not modes.interrupt and moment <= self._own_voice.spoke_to + ECHO_TAIL
        is_idle = not turn.is_active and moment > self._other_device_to
        is_free = modes.open and not may_be_echo and is_idle
        triggers = Triggers(
            any_words="interruption" if interrupts else "speech" if is_free else None,
            wake_word=modes.wake and self._stream.wake_cutoff is None,
            stop=self._device.is_ringing,
        )
        is_worth_hearing = is_speech or (interrupts and self._false_ducks < _FALSE_DUCKS)
        if triggers == Triggers() or not is_worth_hearing:
            return
        start = (self._speech_from or moment - 4 * VAD_WINDOW) - _PRE_ROLL
        if is_free and not modes.interrupt:
            start = max(start, self._own_voice.spoke_to)
        start = max(start, self._handled_to - _PRE_ROLL)
        candidate = self._candidate = SpeechCandidate(self._deps, modes, start, triggers)
        candidate.ducks = (interrupts or triggers.stop) and self._false_ducks < _ALL_FALSE_DUCKS
        if not (interrupts or triggers.stop):
            candidate.claim = self._arbiter.add_claim(self._clock.now, self._strength())

    def _strength(self) -> float:
        return strength_of(self._stream.since(self._stream.processed - HELD_S * MIC_RATE))
