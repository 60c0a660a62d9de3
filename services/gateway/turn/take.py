"""The sound of one piece, as it comes from a voice."""

from dataclasses import dataclass, field

from common.lang.en.phrases import PhraseAudio


@dataclass
class SynthesisBuffer:
    voice: str = ""
    is_whole: bool = False
    unsent: bytearray = field(default_factory=bytearray)

    def add(self, sound: PhraseAudio, *, is_last: bool) -> None:
        """If its voice dies, the next says it from the start, after whatever has been sent."""
        if not sound.continues:
            self.unsent.clear()
        self.voice, self.is_whole = sound.voice, is_last
        self.unsent += sound.pcm

    def hand_over(self) -> PhraseAudio:
        sound, self.unsent = PhraseAudio(self.voice, bytes(self.unsent)), bytearray()
        return sound
