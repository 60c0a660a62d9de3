"""Caches the audio of the fixed phrases beside the models, so that it is made once."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from common.audio import Samples
from common.speech.postprocess import is_sound
from common.storage.files import write_atomically
from common.storage.home import Home


class PhraseStore:
    """One voice's cached phrases, in memory and on disk."""

    def __init__(self, home: Home, voice_files: Sequence[Path]) -> None:
        """A change to any of `voice_files` makes it another voice."""
        self._folder = home.models / "phrases"
        self._voice = [(str(file), file.stat().st_mtime_ns) for file in voice_files]
        self._held: dict[str, Samples] = {}

    def sound_of(self, text: str, make: Callable[[], Samples]) -> Samples:
        if not self._voice:
            return make()
        if text not in self._held or not is_sound(self._held[text]):
            self._held[text] = self._stored(text, make)
        return self._held[text]

    def _stored(self, text: str, make: Callable[[], Samples]) -> Samples:
        key = hashlib.sha256(repr((self._voice, text)).encode()).hexdigest()
        file = self._folder / f"{key}.f32"
        with suppress(OSError):
            if is_sound(kept := np.fromfile(file, np.float32)):
                return kept
        samples = make()
        with suppress(OSError):  # on a full or read-only disk, it is made at each start
            self._folder.mkdir(parents=True, exist_ok=True)
            write_atomically(file, samples.astype(np.float32).tobytes())
        return samples
