"""The settings that one turn speaks with."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from common.audio import from_pcm, to_pcm
from common.lang.en.phrases import PhraseAudio
from common.lang.en.rewrite import to_spoken
from common.messages.brain import Delivery

_VOLUME_STEP_DB = 4.0


@dataclass
class SpeechSettings:
    """The voice's recorded phrases, the family's pronunciations, and the pace and volume."""

    phrases: Mapping[str, PhraseAudio]  # by their text; more appear as they are synthesised
    pronunciations: Mapping[str, str] = field(default_factory=dict)
    backend: str = ""  # the one that is expected to speak
    delivery: Delivery = field(default_factory=Delivery)

    def spoken_form(self, piece: str) -> str:
        return to_spoken(piece, self.pronunciations) or to_spoken(piece)

    def at_volume(self, sound: PhraseAudio) -> PhraseAudio:
        if not self.delivery.volume:
            return sound
        gain = 10 ** (self.delivery.volume * _VOLUME_STEP_DB / 20)
        # tanh softens the peaks, which are near full scale already.
        return replace(sound, pcm=to_pcm(np.tanh(from_pcm(sound.pcm) * gain)))
