"""The settings and the persona as a running service sees them.

While a file has a mistake, its last good version is used. A copy of that is kept in the runtime
folder, so that a service which restarts meanwhile has it too.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from common.config.persona import Persona, load_persona
from common.config.reader import load_config
from common.config.settings import Config
from common.runtime.errors import UserError
from common.storage.files import write_atomically
from common.storage.home import Home

log = logging.getLogger(__name__)

T = TypeVar("T")


class _LastGood(Generic[T]):
    """The last good value that was parsed from one file."""

    def __init__(self, what: str, home: Home, file: Path, load: Callable[[Path], T]) -> None:
        self.value: T | None = None
        self.problem: str | None = None
        self._what, self._file, self._load = what, file, load
        self._copy = home.runtime / f"last-good-{file.name}"
        self._content: bytes | None = None
        self.reload()
        if self.problem and self._copy.exists():
            self.value = load(self._copy)

    def reload(self) -> None:
        try:
            if (content := self._read()) == self._content and not self.problem:
                return
            self.value = self._load(self._file)
        except (UserError, OSError) as error:
            if self.problem != str(error):
                log.warning(f"keeping the last good {self._what}", extra={"reason": str(error)})
            self.problem = str(error)
            return
        self._content, self.problem = content, None
        with suppress(OSError):  # on a full disk, the earlier copy stays
            if self._read() == content:  # else it changed during the load, and is unchecked
                write_atomically(self._copy, content)

    def _read(self) -> bytes:
        return self._file.read_bytes() if self._file.exists() else b""


def load_at_start(home: Home) -> Config:
    """Returns the settings for a starting service. It fails only if none were ever good."""
    settings = _LastGood("settings", home, home.config_file, load_config)
    if settings.value is None:
        raise UserError(settings.problem)
    return settings.value


class LiveConfig:
    """Hands out immutable snapshots, with no I/O. `common.config.watcher` keeps them current."""

    def __init__(self, home: Home, at_start: Config) -> None:
        self.home = home
        self.at_start = at_start  # for the settings that apply only after a restart
        self._settings = _LastGood("settings", home, home.config_file, load_config)
        self._persona = _LastGood("persona", home, home.persona_file, load_persona)

    def config(self) -> Config:
        return self._settings.value or self.at_start

    def persona(self) -> Persona:
        return self._persona.value or Persona()

    def warnings(self) -> list[str]:
        problems = filter(None, (self._settings.problem, self._persona.problem))
        return [f"{problem} Meanwhile its last good version is used." for problem in problems]

    def reload(self) -> None:
        """Reads the files now, for a request that may come straight after a change to them."""
        self._settings.reload()
        self._persona.reload()
