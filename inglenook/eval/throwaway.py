"""A home with the owner's models, persona and voices, but not their lists, timers or tablets."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from common.config.reader import OVERRIDE
from common.config.settings import Config
from common.storage.home import Home
from deploy.supervisor.supervisord import Supervisord
from services.brain.store.schema import open_store

# Each reaches something real: Home Assistant, a satellite, a light, another machine.
_LEFT_OUT = ("bridge", "mcp", "hosts", "host")
_APART = {
    "gateway": {"host": "127.0.0.1", "http_port": 0, "https_port": 0, "certificate": "", "key": ""},
    "home": {"sleep_from": "0:00", "sleep_until": "0:00"},  # or the hour would change the answers
}
_MAY_BE_PATHS = ("python", "model", "folder", "wake_word")
_TABLES = ("deadlines", "announcements", "items", "item_changes", "memories")


@contextmanager
def throwaway_home(owners: Home, config: Config) -> Iterator[Home]:
    """Whatever runs in it is stopped afterwards, and all of it is deleted."""
    # `config` has them already, and they would reach the services and undo `_APART`.
    overrides = {
        name: os.environ.pop(name) for name in list(os.environ) if OVERRIDE.fullmatch(name)
    }
    with tempfile.TemporaryDirectory(prefix="inglenook-eval-") as root:
        home = Home.at(Path(root).resolve(), owners.models)
        try:
            home.config_file.write_text(tomlkit.dumps(_settings(owners, config)), encoding="utf-8")
            if owners.persona_file.exists():
                shutil.copy(owners.persona_file, home.persona_file)
            home.data.mkdir(mode=0o700)
            if (voices := owners.data / "voices").is_dir():
                # Links, since a voice may be gigabytes. A service replaces a file, and edits none.
                no_locks = shutil.ignore_patterns(".lock")
                shutil.copytree(voices, home.data / "voices", False, no_locks, os.symlink)
            yield home
        finally:
            Supervisord(home).stop()
            os.environ.update(overrides)


def cautions(owners: Home, config: Config) -> Iterator[str]:
    """How the figures may differ from the real house's."""
    names = [f"[mcp.{name}]" for name in config.mcp] + [f"[hosts.{name}]" for name in config.hosts]
    if names:
        yield f"The throwaway home leaves out {', '.join(names)}."
    if Supervisord(owners).process:
        yield "Your house is running too, so memory may be short, and times may suffer."


def stored(home: Home) -> list[list[Any]]:
    """All that the skills keep, for telling whether a turn changed any of it."""
    with closing(open_store(home)) as db:
        return [list(map(tuple, db.execute(f"SELECT * FROM {table}"))) for table in _TABLES]


def erase(home: Home) -> None:
    with closing(open_store(home)) as db, db:
        for table in _TABLES:
            db.execute(f"DELETE FROM {table}")


def _settings(owners: Home, config: Config) -> dict[str, Any]:
    sections = config.model_dump(mode="json", exclude_unset=True, exclude=set(_LEFT_OUT))
    for keys in sections.values():
        for key in _MAY_BE_PATHS:
            if keys.get(key) and (path := owners.resolve(keys[key])).exists():
                keys[key] = str(path.absolute())
    return sections | {name: sections.get(name, {}) | keys for name, keys in _APART.items()}
