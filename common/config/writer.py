"""Changes keys in `config.toml`, and leaves the rest of the file as it is."""

import os
from collections.abc import Callable, Mapping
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

    def change(text: str) -> str:
        for key, value in changes.items():
            text = _with_key(text, key, value)
        return text

    _rewrite(file, change)


def remove_key(file: Path, key: str) -> None:
    """Removes a `section.name` key, or a whole section."""

    def change(text: str) -> str:
        document, (section, _, name) = tomlkit.parse(text), key.partition(".")
        (document.get(section, {}) if name else document).pop(name or section, None)
        return tomlkit.dumps(document)

    _rewrite(file, change)


def _rewrite(file: Path, change: Callable[[str], str]) -> None:
    target = file.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        load_config(file)  # names any mistake that it already has
        write_edited(file, change(read_toml_text(file)))


def _with_key(text: str, key: str, value: object) -> str:
    document, (section, name) = tomlkit.parse(text), key.split(".")
    document.setdefault(section, tomlkit.table())[name] = value
    return tomlkit.dumps(document)
