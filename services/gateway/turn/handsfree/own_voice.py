"""Keeping a device from answering its own voice, or that of a device nearby."""

from common.audio import MIC_RATE
from services.gateway.turn.handsfree import words
from services.gateway.turn.handsfree.arbiter import DeviceArbiter
from services.gateway.turn.handsfree.played_track import PlayedTrack
from services.gateway.turn.speaking.playback import Playback
from services.gateway.turn.timing import Clock

ECHO_TAIL = int(0.8 * MIC_RATE)  # after playback, in which its echo may still come

_SLOW_SPEAKER = 3 * MIC_RATE  # a wireless one may be this late, so a long match counts until then
_LONG_MATCH = 4  # words
_RECENT_S = 4.0
_SLACK_S = 1.0  # words are only taken to be evenly spaced


class OwnVoiceFilter:
    """Compares transcribed words with what the devices have just played."""

    def __init__(self, track: PlayedTrack, clock: Clock, arbiter: DeviceArbiter) -> None:
        self.playback = Playback(paced=True)  # of the latest reply that had any audio
        self.spoke_to = track.sounded_to  # the last moment of that reply, its pauses included
        self._track = track
        self._clock = clock
        self._arbiter = arbiter

    @property
    def has_just_asked(self) -> bool:
        return self.playback.sent_text.endswith("?")

    def has_said(self, name: str) -> bool:
        recent = self.playback.words_around(_RECENT_S / 2, _SLACK_S).split()
        tails = (" ".join(recent[at:]) for at in range(0, len(recent), 4))
        return any(words.after_name(tail, name, words.CLOSELY) is not None for tail in tails)

    def is_echo(self, text: str, start: int, end: int) -> bool:
        """Whether `text`, spoken between those two moments, came from a device's speaker."""
        late, before_s = end - self._track.sounded_to, _RECENT_S + (end - start) / MIC_RATE
        for other in self._arbiter.other_replies(self.playback, self._clock.now):
            theirs = other.words_around(before_s, _SLACK_S)
            if " " in text and words.echoes(text, theirs, words.CLOSELY):
                return True
        if late > (_SLOW_SPEAKER if len(text.split()) >= _LONG_MATCH else ECHO_TAIL):
            return False
        recent = self.playback.words_around(before_s, _SLACK_S)
        return words.echoes(text, recent, words.ROUGHLY if late <= ECHO_TAIL else 90)
