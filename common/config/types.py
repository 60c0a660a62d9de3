"""The base classes and field types of the config's sections."""

import re
from contextlib import suppress
from ipaddress import ip_address, ip_network
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from common.registry import HOSTED_SERVICES, VOICES

if TYPE_CHECKING:
    BackendName = str
    HostedName = str
else:
    BackendName, HostedName = Literal[tuple(VOICES)], Literal[HOSTED_SERVICES]


def list_from_text(value: object) -> object:
    if isinstance(value, list) and any(re.search("[“”], *[“”]", str(item)) for item in value):
        raise ValueError('it has curly quotes between its items, so put a straight " there')
    return re.findall(r"[^\s,\"'\[\]]+", value) if isinstance(value, str) else value


def _own_address(host: str) -> str:
    with suppress(ValueError):
        return "localhost" if host.lower() == "localhost" else str(ip_address(host))
    raise ValueError("give 0.0.0.0 for the house, 127.0.0.1 for this machine, or its address")


def _networks(typed: tuple[str, ...]) -> tuple[str, ...]:
    with suppress(ValueError):
        return tuple(str(ip_network(one, strict=False)) for one in typed)
    raise ValueError('give addresses or networks, such as ["127.0.0.1"]')


def _path(path: str) -> str:
    if re.match(r"[A-Za-z]:[\\/]", path):
        windows = PureWindowsPath(path)
        in_wsl = "/".join(("/mnt", path[0].lower(), *windows.parts[1:]))
        raise ValueError(f'it is a Windows path, which under WSL2 is "{in_wsl}"')
    if re.search(r"[\x00-\x1f]", path):
        raise ValueError("a backslash in quotes is an escape, so write it with forward slashes")
    return path


def _verbatim(text: str) -> str:
    if re.search("[–—]", text):
        raise ValueError("an editor has put a long dash in it, so type its hyphens again")
    return text


PathText = Annotated[str, AfterValidator(_path)]
Verbatim = Annotated[str, AfterValidator(_verbatim)]  # for another program, as a key or a flag is
Port = Annotated[int, Field(ge=0, le=65535)]
Texts = Annotated[tuple[str, ...], BeforeValidator(list_from_text)]
OwnAddress = Annotated[str, AfterValidator(_own_address)]
Networks = Annotated[Texts, AfterValidator(_networks)]


class Section(BaseModel):
    """A section of the config. It is immutable, and refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )


class ServiceSection(Section):
    """The settings that every service has: its Python interpreter and its GPU."""

    python: PathText = ""
    gpu: str = "auto"

    @property
    def is_on(self) -> bool:
        """Whether these settings call for the service to run."""
        return True

    @property
    def on_gpu(self) -> bool:
        """Whether a GPU is named. `up` replaces "auto" for the services that it starts."""
        return self.gpu not in ("auto", "cpu")

    @field_validator("gpu")
    @classmethod
    def _names_a_gpu(cls, gpu: str) -> str:
        if gpu.lower() in ("auto", "cpu"):
            return gpu.lower()
        if re.fullmatch(r"[0-9]+", gpu):
            return str(int(gpu))
        if not re.fullmatch(r"(?i)(GPU|MIG)-[0-9a-f-]+", gpu):
            raise ValueError('give one card\'s index or UUID, "cpu" or "auto"')
        return gpu[:3].upper() + gpu[3:].lower()
