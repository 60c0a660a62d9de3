"""Changing keys in `config.toml`, and nothing else in it."""

import os
from collections.abc import Mapping
from pathlib import Path

import tomlkit
from filelock import FileLock
from pydantic import ValidationError

from common.config import Config
from common.config_reader import explain, load_config
from common.errors import UserError
from common.files import write_atomically


def set_keys(file: Path, changes: Mapping[str, str | bool]) -> None:
    """Each key is `section.name`. Comments, order and line endings are kept."""
    _check(changes)
    for key, value in changes.items():
        variable = f"INGLENOOK_{key.replace('.', '__').upper()}"
        if os.environ.get(variable, value) != value:
            raise UserError(f"{variable} is set, and would override {key}. Unset it first.")
    file = file.resolve()  # a link to it stays a link
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_name(f".{file.name}.lock")):
        load_config(file)  # names any mistake that it already has
        file.touch(mode=0o600)
        before = file.read_bytes().decode("utf-8-sig")
        text = before.replace("\r\n", "\n")
        for key, value in changes.items():
            text = _with_key(text, key, value)
        ending = "\r\n" if "\r\n" in before else "\n"
        write_atomically(file, text.replace("\n", ending), mode=file.stat().st_mode, durable=True)


def _check(changes: Mapping[str, str | bool]) -> None:
    for key, value in changes.items():
        section, name = key.split(".")
        try:
            Config.model_validate({section: {name: value}})
        except ValidationError as error:
            raise UserError(explain(error.errors()[0])) from None


def _with_key(text: str, key: str, value: str | bool) -> str:
    document, (section, name) = tomlkit.parse(text), key.split(".")
    document.setdefault(section, tomlkit.table())[name] = value
    return tomlkit.dumps(document)
