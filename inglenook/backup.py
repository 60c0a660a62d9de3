"""Saves a household's data in a zip file with a manifest, and restores it."""

import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import ExitStack, closing, nullcontext
from datetime import datetime
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ValidationError

from common.config.persona import load_persona
from common.config.reader import load_config
from common.runtime.errors import UserError, one_line
from common.speech.voice_library import VoiceLibrary
from common.storage.database import checked_version
from common.storage.home import Home
from services.brain.store import schema
from services.gateway.auth import store

FORMAT = 1
MANIFEST = "inglenook-backup.json"

# Each database's name in an archive, and the newest schema version that this release can open.
DATABASES = {
    f"data/{schema.FILE}": len(schema.MIGRATIONS),
    f"data/{store.FILE}": len(store.MIGRATIONS),
}
FOLDERS = ("data/voices", "data/certificates", "data/keys")
CONFIG, PERSONA = "config.toml", "persona.txt"

_MAX_MANIFEST_BYTES = 10_000_000
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


class Manifest(BaseModel):
    """The archive's format version and list of files."""

    format: int
    created: str = ""
    files: list[str] = []


def archived_paths(home: Home) -> dict[str, Path]:
    """Maps names in the archive to paths. Models, environments and logs are not backed up."""
    in_data = {name: home.data / name.removeprefix("data/") for name in (*DATABASES, *FOLDERS)}
    return {CONFIG: home.config_file, PERSONA: home.persona_file, **in_data}


def save_backup(home: Home, file: Path, now: datetime) -> Manifest:
    """Writes the archive atomically. This is safe while the home is running."""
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
                    source = _snapshot(path, name, scratch) if name in DATABASES else path
                    archive.write(source, name)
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


def restore_backup(home: Home, file: Path, now: datetime) -> Path | None:
    """Checks the archive, restores it to a stopped home, and returns where the old files went."""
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
    ends = ("-wal", "-shm")
    logs = {f"{one}{end}": Path(f"{paths[one]}{end}") for one in DATABASES for end in ends}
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
