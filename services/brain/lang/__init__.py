"""Loads the English text that the brain keeps as data files."""

import tomllib
from functools import cache
from importlib import resources


@cache
def read_table(name: str) -> dict[str, str]:
    file = resources.files(__name__).joinpath("en", f"{name}.toml")
    return tomllib.loads(file.read_text(encoding="utf-8"))
