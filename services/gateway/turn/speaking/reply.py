"""The parts of a reply that have not been sent yet: its queued text, and its unsent audio."""

from dataclasses import dataclass, field

from common.lang.en.phrases import PhraseAudio


@dataclass
class ReplyState:
    """A reply's text, as far as it has been written."""

    pieces: list[str] = field(default_factory=list)  # all of them, in order
    queue: list[str] = field(default_factory=list)  # those whose audio has not all been sent
    text_is_complete: bool = False
    backend: str = ""  # that spoke the last piece; a reply never goes back up the voice chain


@dataclass
class SynthesisBuffer:
    """The audio of one piece, as it comes from a voice."""

    backend: str = ""
    is_whole: bool = False
    unsent: bytearray = field(default_factory=bytearray)

    def add(self, sound: PhraseAudio, *, is_last: bool) -> None:
        if not sound.continues:  # another voice has taken over, from the start of the piece
            self.unsent.clear()
        self.backend, self.is_whole = sound.voice, is_last
        self.unsent += sound.pcm

    def drain(self) -> PhraseAudio:
        sound, self.unsent = PhraseAudio(self.backend, bytes(self.unsent)), bytearray()
        return sound
