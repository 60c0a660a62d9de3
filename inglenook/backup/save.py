"""Writes a backup archive. This is safe while the home is running."""

import os
import sqlite3
import tempfile
import zipfile
from contextlib import closing, nullcontext
from datetime import datetime
from pathlib import Path

from common.runtime.errors import UserError
from common.speech.voice_library import VoiceLibrary
from common.storage.database import checked_version
from common.storage.home import Home
from inglenook.backup.archive import DATABASES, FOLDERS, FORMAT, MANIFEST, Manifest, archived_paths


def save_backup(home: Home, file: Path, now: datetime) -> Manifest:
    """Writes the archive atomically."""
    if file.exists():
        raise UserError(f"{file} is already there. Give another name, or remove it.")
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {file.parent}. Give a file in one that exists.")
    present = {name: path for name, path in archived_paths(home).items() if path.exists()}
    if not present:
        raise UserError(f"There is nothing to back up in {home.data}. Check INGLENOOK_HOME.")
    with tempfile.TemporaryDirectory(prefix=".inglenook-", dir=file.parent) as scratch:
        draft = Path(scratch) / "archive"
        draft.touch(mode=0o600)  # it holds the household's keys
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, path in present.items():
                if name in FOLDERS:
                    with VoiceLibrary(home).lock if name == "data/voices" else nullcontext():
                        _add_folder(archive, path, name)
                else:
                    archive.write(
                        _snapshot(path, name, scratch) if name in DATABASES else path, name
                    )
            created = now.isoformat(timespec="seconds")
            manifest = Manifest(format=FORMAT, created=created, files=archive.namelist())
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(file)
    return manifest


def _snapshot(database: Path, name: str, scratch: str) -> Path:
    """Takes a consistent snapshot of a database, including its write-ahead log."""
    copy = Path(scratch) / database.name
    try:
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
            checked_version(target, str(database), DATABASES[name])
    except sqlite3.DatabaseError as error:
        raise UserError(f"Could not copy {database} ({error}), so no backup was made.") from None
    return copy


def _add_folder(archive: zipfile.ZipFile, folder: Path, name: str) -> None:
    for path in sorted(folder.rglob("[!.]*")):  # skips locks and drafts
        if path.is_file():
            archive.write(path, f"{name}/{path.relative_to(folder).as_posix()}")
