"""What an archive holds. It is a zip file, with a manifest."""

from pathlib import Path

from pydantic import BaseModel

from common.storage.home import Home
from services.brain.store import schema
from services.gateway.auth import store

FORMAT = 1
MANIFEST = "inglenook-backup.json"

# Each one's name in an archive, and the newest version that this release can open.
DATABASES = {
    f"data/{schema.FILE}": len(schema.MIGRATIONS),
    f"data/{store.FILE}": len(store.MIGRATIONS),
}
FOLDERS = ("data/voices", "data/certificates", "data/keys")
CONFIG, PERSONA = "config.toml", "persona.txt"


class Manifest(BaseModel):
    format: int
    created: str = ""
    files: list[str] = []


def places(home: Home) -> dict[str, Path]:
    """Models, voices' environments and logs are left out, since they can be made again."""
    in_data = {name: home.data / name.removeprefix("data/") for name in (*DATABASES, *FOLDERS)}
    return {CONFIG: home.config_file, PERSONA: home.persona_file, **in_data}
