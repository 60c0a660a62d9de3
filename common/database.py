"""SQLite files: private, in WAL mode, and migrated by `user_version`."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from common.errors import UserError


def open_database(file: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    """Migration n takes the file from version n to n + 1. A released one is never edited."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(f"{file}.lock", mode=0o600):  # two processes may find it new at once
            if not file.exists():
                file.touch(mode=0o600)
            db = sqlite3.connect(file)
            db.execute("PRAGMA journal_mode = WAL")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > len(migrations):
                raise UserError(f"{file} is from a newer Inglenook. Install that version again.")
            for number, script in enumerate(migrations[version:], start=version + 1):
                db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"Could not open {file} ({error}). Restore it from a backup, or move it away."
        ) from None
    return db
