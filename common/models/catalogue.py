"""Reads `catalogue.toml`, which lists the models that each role may use, best first."""

import re
import tomllib
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from common.config.settings import Config
from common.registry import OPTIONAL_SERVICES, SERVICES
from common.runtime import hardware
from common.runtime.errors import UserError
from common.storage.home import Home

_TORCH_ROLES = [spec.torch_model for spec in SERVICES.values() if spec.torch_model]
OPTIONAL_ROLES = (*OPTIONAL_SERVICES, *_TORCH_ROLES, "encoder")  # the house answers without them

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(:[\w./-]+)?")


class Candidate(BaseModel):
    """A model that could fill a role, and where to get it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    role: str
    name: str
    local: Path | None = None  # the owner's own file or folder, in place of the hub
    files: tuple[str, ...] = ()  # empty until the source is listed, outside the catalogue
    convert: Literal["whisper", "smollm"] | None = None
    npm: str | None = None
    profiles: tuple[hardware.Profile, ...] = ()  # of the machines that fetch this LLM
    size_mb: int | None = None
    licence: str | None = None
    caveat: str = ""
    max_sentences: int | None = None

    @property
    def repo(self) -> str:
        return self.name.partition(":")[0]


class Layout(BaseModel):
    """How to find a role's files in a model that is not in the catalogue."""

    weights: str  # the ending of the main file's name
    needs: tuple[str, ...] = ()
    may_have: tuple[str, ...] = ()  # glob patterns


@cache
def _read() -> dict[str, Any]:
    text = resources.files("common.models").joinpath("catalogue.toml").read_text(encoding="utf-8")
    return tomllib.loads(text)


@cache
def catalogue() -> dict[str, list[Candidate]]:
    return {
        role: [Candidate(role=role, **entry) for entry in entries]
        for role, entries in _read().items()
        if role != "layouts"
    }


def layout_of(role: str) -> Layout | None:
    """None if every model for the role has the same files as the catalogue's first."""
    entry = _read()["layouts"].get(role)
    return Layout(**entry) if entry else None


def roles(config: Config) -> list[str]:
    """The models that this home needs fetched. The LLM, the largest, is last."""
    found = ["encoder"] if "brain" in config.services else []
    for name, section in config.services.items():
        spec = SERVICES[name]
        found += [name] if spec.has_model else []
        found += [spec.torch_model] if getattr(section, "wants_torch", False) else []
    return found


def candidates(role: str, home: Home, config: Config) -> list[Candidate]:
    if name := getattr(config, role).model:
        return [_named(role, name, home)]
    if role != "llm":
        return catalogue()[role]
    profile = "light" if config.llm.profile == "auto" else config.llm.profile  # `up` settles it
    return [candidate for candidate in catalogue()[role] if profile in candidate.profiles]


def _named(role: str, name: str, home: Home) -> Candidate:
    path = home.resolve(name)
    if path.exists():
        return Candidate(role=role, name=str(path), local=path)
    for candidate in catalogue()[role]:
        if candidate.name.lower() == name.lower():
            return candidate
    if _HUB_ID.fullmatch(name):
        return Candidate(role=role, name=name)
    raise UserError(
        f"{role}.model is {name!r}, but there is nothing at {path}. "
        f"Give a file or folder that exists, or a hub id such as {catalogue()[role][0].name}."
    )
