"""How one conversation sounds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from common.audio import from_pcm, to_pcm
from common.lang.en.phrases import PhraseAudio
from common.lang.en.rewrite import for_the_ear
from common.messages.brain import Delivery

_VOLUME_STEP_DB = 4.0


@dataclass
class SpeechSettings:
    ready_made: Mapping[str, PhraseAudio]  # the phrases' sounds by their text, as they become known
    pronunciations: Mapping[str, str] = field(default_factory=dict)
    delivery: Delivery = field(default_factory=Delivery)
    whole_sentences: bool = False  # for a voice that says a clause as if it were a sentence

    def words_for(self, piece: str) -> str:
        return for_the_ear(piece, self.pronunciations) or for_the_ear(piece)

    def at_volume(self, sound: PhraseAudio) -> PhraseAudio:
        if not self.delivery.volume:
            return sound
        gain = 10 ** (self.delivery.volume * _VOLUME_STEP_DB / 20)
        # The peaks are rounded off, since they are near full scale already.
        return replace(sound, pcm=to_pcm(np.tanh(from_pcm(sound.pcm) * gain)))
