"""Follows an open microphone, and tells the conversation when to begin a turn."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from common.audio import MIC_MS, MIC_RATE, VAD_WINDOW
from common.audio.speech_spans import START_SCORE, STAY_SCORE
from common.messages.vad import RoomScores
from common.protocol import Duck, ListeningCause, Mic, ReplyAudio
from services.gateway.turn.device import DeviceState
from services.gateway.turn.events import JobEvent, MicAudio, PlayedAt, Scored, Transcribed
from services.gateway.turn.handsfree import candidates
from services.gateway.turn.handsfree.arbiter import DeviceArbiter, strength_of
from services.gateway.turn.handsfree.candidates import (
    CandidateDeps,
    FollowUpCandidate,
    SpeechCandidate,
    Triggers,
    TurnCandidate,
    WakeCandidate,
)
from services.gateway.turn.handsfree.modes import MicModes
from services.gateway.turn.handsfree.own_voice import ECHO_TAIL, OwnVoiceFilter
from services.gateway.turn.handsfree.played_track import PlayedTrack
from services.gateway.turn.handsfree.stream import BATCH, HELD_S, OpenMicStream, ScoredWindow
from services.gateway.turn.jobs import NO_TURN, Orders
from services.gateway.turn.listening.listener import Listener
from services.gateway.turn.listening.policy import ListenPolicy
from services.gateway.turn.turn import Turn

_PRE_ROLL = 300 * MIC_MS  # Silero is late for a soft first syllable
_SPEECH_WINDOWS = 2
_ECHO_EXCUSES = 400 * MIC_MS  # speech with nothing over the echo for this long is that echo
_ONE_WORD = 1_500 * MIC_MS
# Scores from here to the model's own cutoff wake it only if the transcript spells the word exactly.
_MAY_BE_THE_WORD, _MAY_BE_THE_WORD_OVER_ECHO = 0.1, 0.4
_LONGEST_DUCK_S = 4.0
_STREAM_GAP_S = 1.0

# After so many ducks for nothing in one reply, only speech ducks it; and then nothing does.
_FALSE_DUCKS, _ALL_FALSE_DUCKS = 2, 4
_MOST_FOLLOW_UPS = 20  # in a row; or it would talk with a television all evening


class TurnStart(NamedTuple):
    cause: ListeningCause
    listening: Listener
    pre_roll_ms: int


class HandsFree:
    def __init__(self, orders: Orders, backdrop: DeviceState, contest: DeviceArbiter) -> None:
        self.modes = MicModes()
        self._orders = orders
        self._backdrop = backdrop
        self._contest = contest
        self._mic = Mic(mode="tap")
        self._track = PlayedTrack()
        self._stream = OpenMicStream(orders, self._track)
        self._own = OwnVoiceFilter(self._track, orders, contest)
        self._ears = CandidateDeps(orders, self._stream, self._own)
        self._call: TurnCandidate | None = None  # that is yet to be judged
        self._question: TurnCandidate | None = None  # that has become the turn
        self._busy_turn: Turn | None = None
        self._is_ducked = False
        self._false_ducks = self._follow_ups = 0
        self._audio_at = -math.inf
        self._wake_score = 0.0
        # Moments in the stream.
        self._speech_from: int | None = None
        self._over_echo_at = -60 * MIC_RATE
        self._dealt_with_to = 0
        self._anothers_to = 0  # a question that another device has taken lasts until a long pause

    @property
    def is_busy(self) -> bool:
        """Whether it needs ticks, in case the audio or the VAD stops."""
        return self._call is not None or self.backlog_s > _STREAM_GAP_S

    @property
    def backlog_s(self) -> float:
        return (self._stream.received - self._stream.heard) / MIC_RATE

    @property
    def tap_attention(self) -> ListenPolicy:
        return candidates.tap_policy(self.modes)

    def feeds(self, listening: Listener) -> bool:
        return self._question is not None and self._question.listening is listening

    def configure(self, settings: dict[str, Any], mic: Mic | None = None) -> None:
        self._mic = mic or self._mic
        before, self.modes = self.modes, MicModes.of(self._mic, settings)
        if self.modes != before:
            self.dismiss()
        if before.is_on and not self.modes.is_on:
            self.hand_over_the_rest()
            self._stream.wipe()
            self._track.stop()
            self._question = self._busy_turn = self._speech_from = None

    def dismiss(self) -> None:
        """Drops the sound that is being judged."""
        if call := self._call:
            self._call, self._dealt_with_to = None, self._stream.heard
            self._orders.abandon_all(NO_TURN)
            if call.claim:
                self._contest.withdraw(call.claim)

    def hand_over_the_rest(self) -> None:
        """The question is over, so its last audio cannot wait for the VAD."""
        if question := self._question:
            question.feed()
            question.listening.on_audio(self._stream.untaken)
            question.listening.on_done()

    def on_sent(self, audio: ReplyAudio, is_paced: bool) -> None:
        if self.modes.is_on and is_paced:
            self._track.add(audio)
        elif self.modes.is_on:
            self._track.assume(audio, self._stream.received)

    def hear(self, event: MicAudio | RoomScores | Scored | PlayedAt) -> None:
        if not self.modes.is_on:
            return
        if isinstance(event, MicAudio):
            if self._orders.now - self._audio_at >= _STREAM_GAP_S:  # any echo died away unheard
                self._own.spoke_to -= ECHO_TAIL
            self._audio_at = self._orders.now
            self._stream.add(event.pcm)
        elif isinstance(event, RoomScores):
            self._stream.on_scores(event)
        elif isinstance(event, PlayedAt):
            moment = self._stream.received + event.ahead
            self._track.report(event.turn, event.samples, moment, is_exact=event.is_exact)
        elif self._call:
            self._call.listening.on_scores(event)

    def on_job(self, event: JobEvent) -> None:
        if self._call and isinstance(event, Transcribed):
            self._call.on_transcribed(event)
        elif self._call and not self._call.survives(event):
            self.dismiss()

    def listen(self, turn: Turn | None) -> None:
        """Takes in the audio that the VAD has dealt with."""
        if turn and turn.state == "speaking":
            self._own.spoke_to = self._stream.received
            self._contest.note_reply(turn.playback, self._orders.now)
        if not self.modes.is_on:
            return
        if turn and turn.listening:
            self._dealt_with_to = self._stream.received
        self._stream.publish(wake=self.modes.wake, cancel_echo=self.modes.cancel_echo)
        self._stream.pass_overdue()
        taken = 0
        while window := self._stream.take():
            self._on_window(window, turn)
            if not (taken := taken + 1) % BATCH:
                self._feed()
        self._feed()

    def opening(self, turn: Turn | None) -> TurnStart | None:
        """The turn that is to begin now, if there is one."""
        if self._question and not (turn and turn.listening is self._question.listening):
            self._question = None
            if turn and turn.state != "idle":
                self.dismiss()  # or a follow-up with the wake word in it would be answered twice
        if self.modes.is_on and turn is not None:
            self._follow(turn)
        call = self._call
        if not (call and (cause := self._judge(call))):
            return None
        self._call, self._question = None, call
        self._follow_ups = self._follow_ups + 1 if cause == "follow_up" else 0
        return TurnStart(cause, call.listening, (self._stream.received - call.start) // MIC_MS)

    def duck(self) -> None:
        call = self._call
        wanted = bool(call and call.ducks and self._orders.now - call.made_at < _LONGEST_DUCK_S)
        if wanted != self._is_ducked:
            self._is_ducked = wanted
            self._orders.give(Duck(on=wanted))
            if wanted:
                self._track.pause(self._stream.received)
            else:
                self._track.go_on()

    def _feed(self) -> None:
        for call in filter(None, (self._call, self._question)):
            call.feed()

    def _follow(self, turn: Turn) -> None:
        if turn.playback.sent:
            self._own.playback = turn.playback
        if turn is not self._busy_turn and turn.state != "idle":
            self._busy_turn, self._false_ducks = turn, 0
            if turn.cause is None:  # a tap
                self._follow_ups = 0
            if not turn.playback.sent:
                self._track.stop()
        elif turn is self._busy_turn and turn.state == "idle":
            self._busy_turn = None
            if turn.playback.unplayed:
                self._track.stop()
            if self._invites_more(turn) and not isinstance(self._call, WakeCandidate):
                start = self._call.start if self._call else None
                self.dismiss()
                self._call = FollowUpCandidate(
                    self._ears, self.modes, start, self._backdrop.is_ringing
                )
                self._call.feed()

    def _invites_more(self, turn: Turn) -> bool:
        if self.modes.open or not turn.was_answered or self._follow_ups >= _MOST_FOLLOW_UPS:
            return False
        if turn.playback.sent_text.endswith("?") and not turn.is_telling:
            return True
        was_a_stop = turn.deed is not None and turn.deed.action.endswith((".stop", ".snooze"))
        is_over = turn.is_telling or was_a_stop or self._backdrop.has_music
        return self.modes.follow_up and not is_over

    def _judge(self, call: TurnCandidate) -> ListeningCause | None:
        call.listening.advance()
        if (
            call.claim
            and isinstance(call, SpeechCandidate)
            and call.fed_to - call.start < _ONE_WORD
        ):
            call.claim.strength = self._strength()
        standing = self._contest.standing(call.claim, self._orders.now) if call.claim else "won"
        verdict = call.judge(is_best_placed=standing in ("leads", "won"))
        if standing == "lost" or verdict == "nothing":
            self._false_ducks += call.ducks
            self.dismiss()
            if standing == "lost":
                self._anothers_to = self._stream.heard + _ONE_WORD
            return None
        if not verdict or standing != "won":
            return None
        if call.claim:
            call.claim.has_won = True
        return verdict

    def _on_window(self, window: ScoredWindow, turn: Turn | None) -> None:
        moment = self._stream.heard
        if window.speech < (START_SCORE if self._speech_from is None else STAY_SCORE):
            self._speech_from = None
        elif self._speech_from is None:
            self._speech_from = moment - VAD_WINDOW
        if self._speech_from is not None and moment <= self._anothers_to:
            self._anothers_to = moment + _ONE_WORD
        is_onset = bool(window.over_echo) and moment - self._over_echo_at > VAD_WINDOW
        if window.over_echo is not False:
            self._over_echo_at = moment
        if self._call:
            self._call.on_window(window)
        faint = _MAY_BE_THE_WORD if window.over_echo is None else _MAY_BE_THE_WORD_OVER_ECHO
        before, self._wake_score = self._wake_score, window.wake
        if any(before < line <= window.wake for line in (faint, self._stream.wake_cutoff or 1.0)):
            self._on_wake_word(window.wake, turn)
        elif not self._call and moment > self._dealt_with_to and (is_onset or self._is_speech):
            self._on_sound(turn)

    @property
    def _is_speech(self) -> bool:
        moment, began = self._stream.heard, self._speech_from
        is_long_enough = began is not None and moment - began >= _SPEECH_WINDOWS * VAD_WINDOW
        return is_long_enough and moment - self._over_echo_at <= _ECHO_EXCUSES

    def _on_wake_word(self, score: float, turn: Turn | None) -> None:
        if isinstance(self._call, SpeechCandidate) and score < (self._stream.wake_cutoff or 1.0):
            # A mere suspicion must not cost the words that are being listened to.
            self._call.wanted = replace(self._call.wanted, name=True)
            return
        if isinstance(self._call, WakeCandidate) and not self._call.gives_way_to(score):
            return
        is_custom = self._stream.heard - self._own.spoke_to <= ECHO_TAIL
        if not self.modes.wake or (is_custom and self._own.has_said(self.modes.name)):
            return
        if turn and turn.listening and not isinstance(self._question, FollowUpCandidate):
            self._contest.enter(self._orders.now, math.inf, has_won=True)
            return
        self.dismiss()
        self._call = WakeCandidate(self._ears, self.modes, score)
        # A device that is following up would take the question in any case.
        strength = math.inf if self._question else self._strength()
        self._call.claim = self._contest.enter(self._orders.now, strength)

    def _on_sound(self, turn: Turn | None) -> None:
        modes, moment, is_speech = self.modes, self._stream.heard, self._is_speech
        interrupts = bool(
            modes.interrupt and turn and turn.state == "speaking" and self._track.knows(turn.number)
        )
        may_be_echo = not modes.interrupt and moment <= self._own.spoke_to + ECHO_TAIL
        is_idle = (turn is None or turn.state == "idle") and moment > self._anothers_to
        is_free = modes.open and not may_be_echo and is_idle
        wanted = Triggers(
            any_words="interruption" if interrupts else "speech" if is_free else None,
            name=modes.wake and self._stream.wake_cutoff is None,
            hush=self._backdrop.is_ringing,
        )
        if wanted == Triggers() or not (
            is_speech or (interrupts and self._false_ducks < _FALSE_DUCKS)
        ):
            return
        start = (self._speech_from or moment - 4 * VAD_WINDOW) - _PRE_ROLL
        if is_free and not modes.interrupt:
            start = max(start, self._own.spoke_to)
        start = max(start, self._dealt_with_to - _PRE_ROLL)
        call = self._call = SpeechCandidate(self._ears, modes, start, wanted)
        call.ducks = (interrupts or wanted.hush) and self._false_ducks < _ALL_FALSE_DUCKS
        if not (interrupts or wanted.hush):
            call.claim = self._contest.enter(self._orders.now, self._strength())

    def _strength(self) -> float:
        return strength_of(self._stream.since(self._stream.heard - HELD_S * MIC_RATE))
