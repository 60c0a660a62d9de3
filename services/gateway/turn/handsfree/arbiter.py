"""Choosing which device answers when several hear the same speech."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from common.audio import VAD_WINDOW, from_pcm
from services.gateway.turn.speaking.playback import Playback

Standing = Literal["leads", "won", "waits", "lost"]

_SAME_SPEECH_S = 0.8
_OPEN_FOR_S = 0.2  # for a slower tablet's audio to arrive
_KEPT_S = 60.0
_HEARD_FOR_S = 3.0  # long enough for another device's reply to be transcribed here
_QUIETEST_DB = -70.0


@dataclass(eq=False)
class Claim:
    """One device's report that it heard someone, and how clearly."""

    at: float
    strength: float
    has_won: bool = False


class DeviceArbiter:
    """Gives a question to the device that heard it best. All conversations share one arbiter."""

    def __init__(self) -> None:
        self._claims: list[Claim] = []
        self._replies: list[tuple[Playback, float]] = []

    def note_reply(self, playback: Playback, now: float) -> None:
        self._replies = [*self._recent_replies(now, playback), (playback, now)]

    def other_replies(self, own: Playback, now: float) -> list[Playback]:
        return [playback for playback, _ in self._recent_replies(now, own)]

    def _recent_replies(self, now: float, excluded: Playback) -> list[tuple[Playback, float]]:
        return [
            (one, at)
            for one, at in self._replies
            if one is not excluded and now - at < _HEARD_FOR_S
        ]

    def add_claim(self, now: float, strength: float, *, has_won: bool = False) -> Claim:
        claim = Claim(now, strength, has_won)
        self._claims = [*(one for one in self._claims if now - one.at < _KEPT_S), claim]
        return claim

    def withdraw(self, claim: Claim) -> None:
        self._claims = [one for one in self._claims if one is not claim]

    def standing(self, claim: Claim, now: float) -> Standing:
        """A weaker claim waits, since the stronger one may yet turn out to be nothing."""
        rivals = [
            one
            for one in self._claims
            if one is not claim and abs(one.at - claim.at) <= _SAME_SPEECH_S
        ]
        if any(one.has_won for one in rivals):
            return "lost"
        if any(one.strength > claim.strength for one in rivals):
            return "waits"
        return "won" if now - claim.at >= _OPEN_FOR_S else "leads"


def strength_of(pcm: bytes) -> float:
    """How far speech stood out from the noise. Level counts less, since microphones differ."""
    power = np.mean(np.square(from_pcm(pcm)).reshape(-1, VAD_WINDOW), axis=1)
    quiet, loud = np.maximum(10 * np.log10(np.percentile(power, [10, 90]) + 1e-12), _QUIETEST_DB)
    return float(loud - quiet + loud / 4)
