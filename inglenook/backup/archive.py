"""Defines the backup archive: a zip file with a manifest."""

from pathlib import Path

from pydantic import BaseModel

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


class Manifest(BaseModel):
    """The archive's format version and list of files."""

    format: int
    created: str = ""
    files: list[str] = []


def archived_paths(home: Home) -> dict[str, Path]:
    """Maps names in the archive to paths. Models, environments and logs are not backed up."""
    in_data = {name: home.data / name.removeprefix("data/") for name in (*DATABASES, *FOLDERS)}
    return {CONFIG: home.config_file, PERSONA: home.persona_file, **in_data}
