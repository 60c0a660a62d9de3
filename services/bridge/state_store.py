"""Stores the bridge's conversation state in the runtime folder, so that it survives a crash."""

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

MAX_ENTRIES = 256
_PRUNE_S = 60


class StateStore:
    """A small key-value store of pydantic models, one file each, which expire."""

    def __init__(self, home: Home) -> None:
        self._folder = home.bridge_state

    def read(self, name: str, kind: type[M], max_age_s: float = FORGET_AFTER_S) -> M | None:
        with suppress(OSError, ValueError):
            if time.time() - (file := self._file(name)).stat().st_mtime < max_age_s:
                return kind.model_validate_json(file.read_bytes())
        return None

    def write(self, name: str, value: BaseModel) -> None:
        is_new = not (file := self._file(name)).exists()
        with suppress(OSError):  # with a full disk, the value is just not saved
            self._folder.mkdir(exist_ok=True)
            write_atomically(file, value.model_dump_json())
        if is_new:
            self.prune()

    def delete(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)

    def prune(self) -> None:
        ages = [(time.time() - file.stat().st_mtime, file) for file in self._folder.glob("*.note")]
        for number, (age_s, file) in enumerate(sorted(ages)):
            if age_s >= FORGET_AFTER_S or number >= MAX_ENTRIES:
                file.unlink()

    async def prune_forever(self) -> None:
        while True:
            await asyncio.sleep(_PRUNE_S)
            self.prune()

    def _file(self, name: str) -> Path:
        digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]
        return self._folder / f"{digest}.note"
