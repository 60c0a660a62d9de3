"""What the bridge keeps of its conversations. It is in the runtime folder, to outlast a crash."""

import asyncio
import hashlib
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from common.household.history_limits import FORGET_AFTER_S
from common.storage.files import write_atomically
from common.storage.home import Home

M = TypeVar("M", bound=BaseModel)

MOST_NOTES = 256
_TIDY_S = 60


class Notes:
    def __init__(self, home: Home) -> None:
        self._folder = home.notes

    def read(self, name: str, kind: type[M], within_s: float = FORGET_AFTER_S) -> M | None:
        with suppress(OSError, ValueError):
            if time.time() - (file := self._file(name)).stat().st_mtime < within_s:
                return kind.model_validate_json(file.read_bytes())
        return None

    def write(self, name: str, note: BaseModel) -> None:
        is_new = not (file := self._file(name)).exists()
        with suppress(OSError):  # a full disk costs only the note
            self._folder.mkdir(exist_ok=True)
            write_atomically(file, note.model_dump_json())
        if is_new:
            self.tidy()

    def delete(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)

    def tidy(self) -> None:
        ages = [(time.time() - file.stat().st_mtime, file) for file in self._folder.glob("*.note")]
        for number, (age_s, file) in enumerate(sorted(ages)):
            if age_s >= FORGET_AFTER_S or number >= MOST_NOTES:
                file.unlink()

    async def keep_tidy(self) -> None:
        while True:
            await asyncio.sleep(_TIDY_S)
            self.tidy()

    def _file(self, name: str) -> Path:
        digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]
        return self._folder / f"{digest}.note"
