"""Restores a backup archive. It is validated first, and the files it replaces are kept."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from common.config.persona import load_persona
from common.config.reader import load_config
from common.runtime.errors import UserError, one_line
from common.speech.voice_library import VoiceLibrary
from common.storage.database import checked_version
from common.storage.home import Home
from inglenook.backup.archive import (
    CONFIG,
    DATABASES,
    FOLDERS,
    FORMAT,
    MANIFEST,
    PERSONA,
    Manifest,
    archived_paths,
)

_MAX_MANIFEST_BYTES = 10_000_000
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


def restore_backup(home: Home, file: Path, now: datetime) -> Path | None:
    """Returns the folder of what was replaced, if anything was. The home must not be running."""
    home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=home.data) as scratch:
        unpacked = Path(scratch)
        try:
            _unpack(file, unpacked)
            _check(unpacked, home)
        except UserError as error:
            cause = str(error).replace(f"{unpacked}/", "")
            raise UserError(f"{file} was not restored, and nothing was changed. {cause}") from None
        kept = Path(tempfile.mkdtemp(prefix=f"replaced-{now:%Y%m%d-%H%M%S}-", dir=home.data))
        _swap(home, unpacked, kept)
    if any(kept.iterdir()):
        return kept
    kept.rmdir()
    return None


def _unpack(file: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            names = _manifest_files(archive)
            size = sum(archive.getinfo(name).file_size for name in names)
            if size > shutil.disk_usage(folder).free:
                raise UserError(f"It needs {size / 1e6:,.0f} MB. Free some space.")
            for name in names:
                Path(archive.extract(name, folder)).chmod(0o600)  # extract checks the CRC
    except _UNREADABLE as error:
        cause = "bad manifest" if isinstance(error, ValidationError) else one_line(error)
        raise UserError(f"It is damaged, or is not a backup of Inglenook's ({cause}).") from None


def _manifest_files(archive: zipfile.ZipFile) -> list[str]:
    with archive.open(MANIFEST) as stream:
        manifest = Manifest.model_validate_json(stream.read(_MAX_MANIFEST_BYTES))
    if manifest.format > FORMAT:
        raise UserError("It is from a newer Inglenook. Install that version to restore it.")
    if not manifest.files:
        raise ValueError("it lists no files")
    for name in manifest.files:
        in_a_folder = name.startswith(tuple(f"{folder}/" for folder in FOLDERS))
        is_known = in_a_folder or name in (CONFIG, PERSONA, *DATABASES)
        if not is_known or name.endswith("/") or ".." in PurePosixPath(name).parts:
            raise ValueError(f"it holds {name}")
    return manifest.files


def _check(unpacked: Path, home: Home) -> None:
    for name, newest in DATABASES.items():
        if (unpacked / name).exists():
            try:
                with closing(sqlite3.connect(unpacked / name)) as db:
                    checked_version(db, name, newest)
            except sqlite3.DatabaseError as error:
                raise UserError(f"Its {name} cannot be opened ({error}).") from None
    load_config(unpacked / CONFIG, env={})
    load_persona(unpacked / PERSONA)
    library = VoiceLibrary(Home.at(unpacked, home.models))
    for voice in library.names():
        library.get(voice)


def _swap(home: Home, unpacked: Path, kept: Path) -> None:
    """Moves the restored files into place, and undoes every move if one fails."""
    paths = archived_paths(home)
    # An old write-ahead log would corrupt the restored database, so it moves too.
    logs = {
        f"{one}{end}": Path(f"{paths[one]}{end}") for one in DATABASES for end in ("-wal", "-shm")
    }
    moves = [(path, kept / name) for name, path in (paths | logs).items()]
    moves += [(unpacked / name, path) for name, path in paths.items()]
    with ExitStack() as undo:
        for source, target in moves:
            if source.exists():
                target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                shutil.move(source, target)
                undo.callback(shutil.move, target, source)
        undo.pop_all()
    for folder in (paths[name] for name in FOLDERS if paths[name].exists()):
        folder.chmod(0o700)
