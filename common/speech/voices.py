"""The interfaces that a text-to-speech engine implements."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from common.audio import Samples
from common.bus.jobs import Job
from common.messages.tts import Synthesise


class Voice(Protocol):
    """An engine that synthesises a whole piece at a time."""

    @property
    def files(self) -> Sequence[Path]:
        """The model's files, which key its cached phrases. With none, no phrase is cached."""

    def synthesise(self, text: str, job: Job, speed: float = 1.0) -> Samples:
        """The model's own output, at `VOICE_RATE`."""


@runtime_checkable
class StreamingVoice(Voice, Protocol):
    """An engine that can also stream a piece. It must trim and level its own audio."""

    def stream(self, text: str, job: Job, speed: float = 1.0) -> Iterator[Samples]:
        """Nearly what `synthesise` gives, a little at a time."""


@runtime_checkable
class ManyVoices(Voice, Protocol):
    """An engine that has several speakers."""

    def named(self, name: str) -> Voice:
        """The same model as another speaker."""


def warm_up(voice: Voice) -> None:
    """Synthesises a word in the way that a reply's first piece is, so that it will be quick."""
    request = Synthesise(text="Hi.")
    if isinstance(voice, StreamingVoice):
        parts = list(voice.stream(request.text, Job(request)))
    else:
        parts = [voice.synthesise(request.text, Job(request))]
    if not any(map(len, parts)):
        raise ValueError("it makes no sound")
