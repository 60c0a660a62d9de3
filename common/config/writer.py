"""Changes keys in `config.toml`, and leaves the rest of the file as it is."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import tomlkit
from filelock import FileLock

from common.config.edited_files import write_edited
from common.config.reader import check_values, load_config
from common.config.toml_text import read_toml_text
from common.runtime.errors import UserError


def set_keys(file: Path, changes: Mapping[str, object]) -> None:
    """Sets each `section.name` key. Comments, order and line endings are kept."""
    for key, value in changes.items():
        section, name = key.split(".")
        check_values({section: {name: value}})
        variable = f"INGLENOOK_{key.replace('.', '__').upper()}"
        if os.environ.get(variable, value) != value:
            raise UserError(f"{variable} is set, and would override {key}. Unset it first.")
    with _read_locked(file) as text:
        for key, value in changes.items():
            document, (section, name) = tomlkit.parse(text), key.split(".")
            document.setdefault(section, tomlkit.table())[name] = value
            text = tomlkit.dumps(document)
        write_edited(file, text)


def remove_key(file: Path, key: str) -> None:
    """Removes a `section.name` key, or a whole section."""
    with _read_locked(file) as text:
        document, (section, _, name) = tomlkit.parse(text), key.partition(".")
        (document.get(section, {}) if name else document).pop(name or section, None)
        write_edited(file, tomlkit.dumps(document))


@contextmanager
def _read_locked(file: Path) -> Iterator[str]:
    target = file.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        load_config(file)  # names any mistake that it already has
        yield read_toml_text(file)
