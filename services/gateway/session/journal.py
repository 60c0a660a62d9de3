"""The journal: a file for each session, from which the next gateway restores it.

A file is replaced whole, so nothing remains of what a conversation has forgotten. It is not synced
to disk, since it has to survive a crash of the process but not of the machine.
"""

import logging
import time
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from common.household.history_limits import FORGET_AFTER_S
from common.storage.files import write_atomically
from common.storage.home import Home
from services.gateway.auth.devices import Device
from services.gateway.turn.state import ConversationSnapshot

log = logging.getLogger(__name__)


class JournalEntry(BaseModel):
    """The contents of one session's file."""

    session: str
    device: Device
    conversation: ConversationSnapshot


class Journal:
    """Reads, writes and deletes the sessions' files."""

    def __init__(self, home: Home) -> None:
        self.problem: str | None = None  # why the last entry could not be written
        self._folder = home.journal

    def read(self) -> Iterator[tuple[JournalEntry, float]]:
        """Each entry that is still wanted, with its age in seconds. The rest are deleted."""
        for file in list(self._folder.glob("*")):
            age_s = max(time.time() - file.stat().st_mtime, 0)
            try:
                entry = JournalEntry.model_validate_json(file.read_bytes())
            except ValidationError:
                log.warning("a conversation in the journal could not be read")
                entry = None
            if entry and file == self._file(entry.session) and age_s < FORGET_AFTER_S:
                yield entry, age_s
            else:
                file.unlink()

    def write(self, entry: JournalEntry, *, forgot: bool) -> None:
        """If it fails, the last entry stays, unless it holds what the conversation `forgot`."""
        try:
            self._folder.mkdir(exist_ok=True)
            write_atomically(self._file(entry.session), entry.model_dump_json())
        except OSError as error:
            if forgot:
                self.delete(entry.session)
            problem = (
                f"Conversations cannot be saved in {self._folder} ({error.strerror}), "
                "so a crash of the gateway would lose their latest turns. Free some space."
            )
            if not self.problem:
                log.error(problem)
            self.problem = problem
        else:
            self.problem = None

    def delete(self, session: str) -> None:
        self._file(session).unlink(missing_ok=True)

    def _file(self, session: str) -> Path:
        return self._folder / f"{session}.json"
