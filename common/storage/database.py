"""Opens SQLite files: private, in WAL mode, and migrated by `user_version`."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from common.runtime.errors import UserError

_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class CannotStore(UserError):
    """Raised when the disk is full or failing, and nothing was saved."""

    def __init__(self, error: sqlite3.Error) -> None:
        super().__init__(f"Nothing was saved ({error}). If the disk is full, free some space.")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Commits everything inside it to disk, or nothing."""
    try:
        with db:
            db.execute("BEGIN IMMEDIATE")
            yield
    except sqlite3.Error as error:
        if _is_disk_fault(error):
            raise CannotStore(error) from None
        raise


def open_database(file: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    """Opens and migrates a file. Migration n makes version n + 1; never edit a released one."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(f"{file}.lock", mode=0o600):  # two processes may find it new at once
            if not file.exists():
                file.touch(mode=0o600)
            db = sqlite3.connect(file)
            version = checked_version(db, str(file), len(migrations))
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")  # a commit outlasts a power cut
            db.execute("PRAGMA secure_delete = ON")
            for number, script in enumerate(migrations[version:], start=version + 1):
                db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")
    except sqlite3.DatabaseError as error:
        if _is_disk_fault(error):
            raise CannotStore(error) from None
        raise UserError(
            f"Could not open {file} ({error}). Restore it from a backup, or move it away."
        ) from None
    return db


def checked_version(db: sqlite3.Connection, name: str, newest: int) -> int:
    """Returns the schema version, without writing. Damage raises `sqlite3.DatabaseError`."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > newest:
        raise UserError(f"{name} is from a newer Inglenook. Install that version again.")
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("it is damaged")
    if version <= 0 and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise sqlite3.DatabaseError("it is not one of Inglenook's")
    return int(version)


def _is_disk_fault(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DISK_FAULTS
