"""A cache of the family's voices inside an engine."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from common.bus.jobs import JobCancelled
from common.runtime.cuda import describe_fatal_error
from common.runtime.errors import UserError, one_line
from common.speech.voice_library import FamilyVoice, VoiceLibrary

T = TypeVar("T")


class LoadedVoices(Generic[T]):
    """Loads each family voice at first use, and again when it has changed."""

    def __init__(self, library: VoiceLibrary, load: Callable[[FamilyVoice, Path], T]) -> None:
        self.loads = 0
        self._library = library
        self._load = load
        self._held: dict[Path, T] = {}

    def get(self, name: str) -> T:
        voice = self._library.get(name)
        folder = self._library.folder(voice)
        if folder not in self._held:
            # A voice that was changed or removed has lost its folder.
            self._held = {place: one for place, one in self._held.items() if place.exists()}
            try:
                self._held[folder] = self._load(voice, folder)
            except (UserError, JobCancelled):
                raise
            except Exception as error:
                if describe_fatal_error(error):
                    raise
                raise UserError(
                    f"The voice {voice.name} could not be loaded ({one_line(error)}). "
                    "Add it again with `inglenook voice add --replace`."
                ) from error
            self.loads += 1
        return self._held[folder]
