"""One of a server's tools, as it was last listed."""

import hashlib
import re
import textwrap
from typing import Any

from pydantic import BaseModel

from services.brain.language.wording import in_words

_LONGEST_VERB = 35  # with the longest server's name, the 64 characters that models take
_LONGEST_DESCRIPTION = 300
_READING = {"get", "list", "read", "search", "find", "query", "fetch", "lookup", "describe"}
# llama.cpp makes a grammar of a schema, and refuses some of these. Validation still applies them.
_LEFT_TO_VALIDATION = {"title", "$schema", "pattern", "format", "maxLength", "maxItems"}
_NAMED_SCHEMAS = {"properties", "$defs", "definitions"}
_NOT_SCHEMAS = {"enum", "const", "default", "examples"}


class Tool(BaseModel):
    name: str
    description: str
    parameters: dict[str, Any]
    read_only: bool | None  # as its server claims; it decides the wording, and never the asking

    @property
    def verb(self) -> str:
        plain = re.sub(r"[^A-Za-z0-9_-]", "_", self.name)
        if plain == self.name and len(plain) <= _LONGEST_VERB:
            return plain
        mark = hashlib.sha256(self.name.encode()).hexdigest()[:4]
        return f"{plain[-_LONGEST_VERB + 5 :]}_{mark}"

    @property
    def words(self) -> str:
        """Home Assistant's "intent__HassTurnOn" is "turn on"."""
        return in_words(re.sub(r"^Hass(?=[A-Z])", "", self.name.rpartition("__")[2])) or "do that"

    @property
    def is_lookup(self) -> bool:
        return self.words.split()[0] in _READING if self.read_only is None else self.read_only

    @property
    def brief_description(self) -> str:
        return textwrap.shorten(self.description or self.words, _LONGEST_DESCRIPTION)

    @property
    def brief_parameters(self) -> dict[str, Any]:
        return {"type": "object", "properties": {}} | dict(_brief(self.parameters))


def _brief(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_brief(one) for one in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _brief_value(key, value)
        for key, value in schema.items()
        if key not in _LEFT_TO_VALIDATION
    }


def _brief_value(key: str, value: Any) -> Any:
    if key in _NAMED_SCHEMAS and isinstance(value, dict):
        return {name: _brief(one) for name, one in value.items()}
    return value if key in _NOT_SCHEMAS else _brief(value)
