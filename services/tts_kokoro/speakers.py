"""One loaded Kokoro as any of its voices."""

import copy
import logging
from pathlib import Path
from typing import Self

from common.runtime.errors import UserError
from services.tts_kokoro.reader import Reader

log = logging.getLogger(__name__)


class Speakers:
    def __init__(self, weights: Path, reader: Reader) -> None:
        self._weights = weights
        self._others: dict[str, Self] = {}
        self._become(reader)

    def named(self, name: str) -> Self:
        """The usual voice stands in for one whose files are missing."""
        if name not in self._others:
            try:
                (other := copy.copy(self))._become(Reader(self._reader.folder, name))
            except (UserError, OSError) as error:
                log.warning("the usual voice stands in", extra={"reason": str(error)})
                return self
            self._others[name] = other
        return self._others[name]

    def _become(self, reader: Reader) -> None:
        self.files: tuple[Path, ...] = (self._weights, reader.voice_file)
        self._reader = reader
