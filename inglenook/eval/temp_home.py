"""Creates a temporary home with the owner's models, persona and voices, but none of their data."""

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
_EXCLUDED_SECTIONS = ("bridge", "mcp", "hosts", "host")
_FORCED_SETTINGS = {
    "gateway": {"host": "127.0.0.1", "http_port": 0, "https_port": 0, "certificate": "", "key": ""},
    "home": {"sleep_from": "0:00", "sleep_until": "0:00"},  # or the hour would change the answers
}
_PATH_KEYS = ("python", "model", "folder", "wake_word")
_TABLES = ("deadlines", "announcements", "items", "item_changes", "memories")


@contextmanager
def temporary_home(real_home: Home, config: Config) -> Iterator[Home]:
    """Yields the home, and afterwards stops its services and deletes it."""
    # `config` includes these already, and in the services they would undo `_FORCED_SETTINGS`.
    overrides = {key: os.environ.pop(key) for key in list(os.environ) if OVERRIDE.fullmatch(key)}
    with tempfile.TemporaryDirectory(prefix="inglenook-eval-") as root:
        home = Home.at(Path(root).resolve(), real_home.models)
        try:
            home.config_file.write_text(_config_text(real_home, config), encoding="utf-8")
            if real_home.persona_file.exists():
                shutil.copy(real_home.persona_file, home.persona_file)
            home.data.mkdir(mode=0o700)
            if (voices := real_home.data / "voices").is_dir():
                # Links, since a voice may be gigabytes. A service replaces a file, and edits none.
                no_locks = shutil.ignore_patterns(".lock")
                shutil.copytree(voices, home.data / "voices", False, no_locks, os.symlink)
            yield home
        finally:
            Supervisord(home).stop()
            os.environ.update(overrides)


def caveats(real_home: Home, config: Config) -> Iterator[str]:
    """Yields the reasons why the results may differ from the real home's."""
    names = [f"[mcp.{name}]" for name in config.mcp] + [f"[hosts.{name}]" for name in config.hosts]
    if names:
        yield f"The throwaway home leaves out {', '.join(names)}."
    if Supervisord(real_home).process:
        yield "Your house is running too, so memory may be short, and times may suffer."


def dump_store(home: Home) -> list[list[Any]]:
    """Returns everything that the skills have stored, to show whether a turn changed it."""
    with closing(open_store(home)) as db:
        return [list(map(tuple, db.execute(f"SELECT * FROM {table}"))) for table in _TABLES]


def clear_store(home: Home) -> None:
    with closing(open_store(home)) as db, db:
        for table in _TABLES:
            db.execute(f"DELETE FROM {table}")


def _config_text(real_home: Home, config: Config) -> str:
    sections = config.model_dump(mode="json", exclude_unset=True, exclude=set(_EXCLUDED_SECTIONS))
    for keys in sections.values():
        for key in _PATH_KEYS:
            if keys.get(key) and (path := real_home.resolve(keys[key])).exists():
                keys[key] = str(path.absolute())
    forced = {name: sections.get(name, {}) | keys for name, keys in _FORCED_SETTINGS.items()}
    return tomlkit.dumps(sections | forced)
