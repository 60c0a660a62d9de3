"""When the device last spoke and what it and the others said, so that it never answers that."""

from common.audio import MIC_RATE
from services.gateway.turn.handsfree import words
from services.gateway.turn.handsfree.arbiter import DeviceArbiter
from services.gateway.turn.handsfree.played_track import PlayedTrack
from services.gateway.turn.jobs import Orders
from services.gateway.turn.speaking.playback import Playback

ECHO_TAIL = int(0.8 * MIC_RATE)  # after playback, in which its echo may still come

_SLOW_SPEAKER = 3 * MIC_RATE  # a wireless one may be this late, so a long match counts until then
_LONG_MATCH = 4  # words
_RECENT_S = 4.0
_SLACK_S = 1.0  # words are only taken to be evenly spaced


class OwnVoiceFilter:
    """Moments are places in the microphone's stream."""

    def __init__(self, track: PlayedTrack, orders: Orders, contest: DeviceArbiter) -> None:
        self.playback = Playback(paced=True)  # the latest that had any sound
        self.spoke_to = track.sounded_to  # the last moment of that reply, its pauses included
        self._track = track
        self._orders = orders
        self._contest = contest

    @property
    def has_just_asked(self) -> bool:
        return self.playback.sent_text.endswith("?")

    def has_said(self, name: str) -> bool:
        recent = self.playback.words_around(_RECENT_S / 2, _SLACK_S).split()
        tails = (" ".join(recent[at:]) for at in range(0, len(recent), 4))
        return any(words.after_name(tail, name, words.CLOSELY) is not None for tail in tails)

    def is_echo(self, text: str, start: int, end: int) -> bool:
        """Of words whose speech lay between those moments."""
        late, before_s = end - self._track.sounded_to, _RECENT_S + (end - start) / MIC_RATE
        for other in self._contest.other_replies(self.playback, self._orders.now):
            theirs = other.words_around(before_s, _SLACK_S)
            if " " in text and words.echoes(text, theirs, words.CLOSELY):
                return True
        if late > (_SLOW_SPEAKER if len(text.split()) >= _LONG_MATCH else ECHO_TAIL):
            return False
        recent = self.playback.words_around(before_s, _SLACK_S)
        return words.echoes(text, recent, words.ROUGHLY if late <= ECHO_TAIL else 90)
