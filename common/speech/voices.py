"""What an engine must offer to be a voice."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from common.audio import Samples
from common.bus.jobs import Job
from common.messages.tts import Synthesise


class Voice(Protocol):
    @property
    def files(self) -> Sequence[Path]:
        """A change to any of them makes it another voice. With none, no phrase is stored."""

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        """The model's own output, at `VOICE_RATE`."""


@runtime_checkable
class StreamingVoice(Voice, Protocol):
    """It trims and levels its own sound, since no one else sees all of it in time."""

    def stream(self, text: str, job: Job, speed: float = 1.0) -> Iterator[Samples]:
        """Nearly what `synthesise` gives, a little at a time."""


@runtime_checkable
class ManyVoices(Voice, Protocol):
    def named(self, name: str) -> Voice:
        """The same model as another speaker."""


def warm_up(voice: Voice) -> None:
    """On the path that a reply's first piece takes."""
    request = Synthesise(text="Hi.")
    if isinstance(voice, StreamingVoice):
        parts = list(voice.stream(request.text, Job(request)))
    else:
        parts = [voice.synthesise(request.text, Job(request))]
    if not any(map(len, parts)):
        raise ValueError("it makes no sound")
