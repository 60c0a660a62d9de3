"""The settings for the rest of the house: the bridge, MCP servers, and other machines."""

import re
import shlex
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Annotated, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from common.config import types
from common.config.types import Section, ServiceSection, list_from_text

HOST_PORT = 8444
_SATELLITE_PORT = 10700


class Endpoint(NamedTuple):
    """A host name or address, and a port."""

    host: str
    port: int

    @classmethod
    def parse(cls, typed: str, usual_port: int = 0) -> Self:
        with suppress(ValueError):
            parts = urlsplit(typed if "//" in typed else f"tcp://{typed}")
            is_bare = parts.scheme == "tcp" and parts.path in ("", "/") and parts.port != 0
            if is_bare and re.fullmatch(r"[a-z0-9:][a-z0-9.:_-]{0,252}", parts.hostname or ""):
                return cls(parts.hostname or "", parts.port or usual_port)
        raise ValueError(f'give an address and a port, such as "192.168.1.20:{usual_port}"')

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _label(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9 _-]{0,23}", name):
        raise ValueError("name it with up to 24 letters, digits, spaces and hyphens")
    return name


def _public_key(key: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", key):
        raise ValueError("give the 64 characters that `inglenook host` wrote")
    return key


def _words(command: object) -> object:
    return shlex.split(command) if isinstance(command, str) else list_from_text(command)


def _flags(command: tuple[str, ...]) -> tuple[str, ...]:
    if any(re.match(r"[–—]\w", word) for word in command):
        raise ValueError("an editor has made a long dash of a flag's --, so type it again")
    return command


Command = Annotated[tuple[str, ...], BeforeValidator(_words), AfterValidator(_flags)]
Label = Annotated[str, AfterValidator(_label)]
PublicKey = Annotated[str, AfterValidator(_public_key)]
Hosted = Annotated[tuple[types.HostedName, ...], BeforeValidator(list_from_text)]


class BridgeSection(ServiceSection):
    """The `[bridge]` settings: Wyoming, the OpenAI-compatible API, and satellites."""

    wyoming: bool = False
    openai: bool = False
    host: types.OwnAddress = "0.0.0.0"
    wyoming_port: types.Port = 10300
    allow: types.Networks = ()
    discovery: bool = False
    satellites: dict[Annotated[str, Field(min_length=1, max_length=64)], str] = Field(default={})

    @property
    def is_on(self) -> bool:
        return self.wyoming or self.openai or bool(self.satellites)

    @field_validator("allow")
    @classmethod
    def _is_not_everyone(cls, networks: tuple[str, ...]) -> tuple[str, ...]:
        if any(one.endswith("/0") for one in networks):
            raise ValueError("Wyoming has no password, so name Home Assistant's own address")
        return networks

    @field_validator("satellites")
    @classmethod
    def _can_be_dialled(cls, satellites: dict[str, str]) -> dict[str, str]:
        return {name: str(Endpoint.parse(at, _SATELLITE_PORT)) for name, at in satellites.items()}


class McpServer(Section):
    """An `[mcp.NAME]` table: how to reach one MCP server, and which tools may be used."""

    url: str = Field(default="", repr=False)
    token: types.Verbatim = Field(default="", repr=False)
    command: Command = Field(default=(), repr=False)
    env: dict[str, str] = Field(default={}, repr=False)
    allow: types.Texts = ()
    safe: types.Texts = ()
    timeout_s: Annotated[float, Field(gt=0, le=20)] = 10

    def allows(self, tool: str) -> bool:
        return any(fnmatchcase(tool, pattern) for pattern in (*self.allow, *self.safe))

    def is_safe(self, tool: str) -> bool:
        return any(fnmatchcase(tool, pattern) for pattern in self.safe)

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: str) -> str:
        token = token.removeprefix("Bearer ")
        if not re.fullmatch(r"[!-~]*", token):
            raise ValueError("give the token alone, on one line")
        return token

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either its url or its command")
        if self.url and not re.match(r"https?://[^/]", self.url):
            raise ValueError("give a url such as http://192.168.1.5:8123/api/mcp")
        if not (self.allow or self.safe):
            raise ValueError('list the tools that may be used, as in allow = ["*HassTurnOn"]')
        return self


class HostEntry(Section):
    """A `[hosts.NAME]` table: a second machine that runs services for this one."""

    address: Annotated[str, AfterValidator(lambda typed: str(Endpoint.parse(typed, HOST_PORT)))]
    key: PublicKey
    services: Hosted
    speed: Annotated[float, Field(gt=0, le=100)] = 1


class HostSection(ServiceSection):
    """The `[host]` settings, for when this machine runs services for another."""

    services: Hosted = ()
    allow: Annotated[tuple[PublicKey, ...], BeforeValidator(list_from_text)] = ()
    listen: types.OwnAddress = "0.0.0.0"
    port: Annotated[int, Field(ge=1, le=65535)] = HOST_PORT

    @property
    def is_on(self) -> bool:
        return bool(self.services)
