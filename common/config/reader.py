"""Loads `config.toml`, with `INGLENOOK_SECTION__KEY` overrides."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from common.config.integrations import HostEntry, McpServer
from common.config.settings import Config
from common.config.toml_text import read_toml_text
from common.runtime.errors import UserError, did_you_mean

OVERRIDE = re.compile(r"inglenook_(\w+?)__(\w+)", re.IGNORECASE)

_NAMED_TABLES: dict[str, type[BaseModel]] = {"mcp": McpServer, "hosts": HostEntry}
_SYNTAX_FIX = 'Write one key = "value" a line, with words in quotes, under its [section].'
_BACKSLASH_FIX = "Write a path with forward slashes, and any other backslash twice."


def load_config(file: Path, env: Mapping[str, str] = os.environ) -> Config:
    try:
        values = tomllib.loads(read_toml_text(file))
    except tomllib.TOMLDecodeError as error:
        fix = _BACKSLASH_FIX if re.search(r"\\'|hex value|Escaped", str(error)) else _SYNTAX_FIX
        raise UserError(f"{file} is not valid TOML: {error}. {fix}") from None
    origins: dict[tuple[str, ...], str] = {}
    for name, value in env.items():
        if override := OVERRIDE.fullmatch(name.lower()):
            section, key = override.groups()
            if section not in values:
                origins[(section,)] = name
            if isinstance(values.setdefault(section, {}), dict):
                values[section][key] = value
                origins[section, key] = name
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        mistake = error.errors()[0]
        place = tuple(map(str, mistake["loc"][:2]))
        raise UserError(f"{origins.get(place, file)}: {explain(mistake)}") from None


def check_values(values: Mapping[str, object]) -> None:
    try:
        Config.model_validate(values)
    except ValidationError as error:
        raise UserError(explain(error.errors()[0])) from None


def explain(mistake: ErrorDetails) -> str:
    place = [str(part) for part in mistake["loc"] if isinstance(part, str) and part != "[key]"]
    key = ".".join(place[: 3 if place[0] in _NAMED_TABLES else 2])
    if mistake["type"] == "missing":
        return f"{key} is missing. Add it."
    if mistake["type"] == "extra_forbidden":
        near = did_you_mean(key, _known_keys(place))
        return f"{key} is not a setting{near}. Correct it or remove it."
    if mistake["type"] == "model_type" and place[0] in _NAMED_TABLES:
        return f"{key} must be in a section of its own, such as [{place[0]}.home]."
    if mistake["type"] == "model_type":
        return f"{key} is a section. Write [{key}] on a line of its own, with its keys below."
    reason = mistake["msg"].removeprefix("Value error, ")
    # Anything of an MCP server's may hold its secret.
    is_secret = place[0] == "mcp" or key == "llm.api_key"
    what = "is wrong" if is_secret else f"cannot be {mistake['input']!r}"
    return f"{key} {what}: {reason[0].lower()}{reason[1:]}."


def _known_keys(place: list[str]) -> list[str]:
    if table := _NAMED_TABLES.get(place[0]):
        return [f"{place[0]}.{place[1]}.{key}" for key in table.model_fields]
    sections = Config().model_dump()
    return [*sections, *(f"{section}.{key}" for section in sections for key in sections[section])]
