"""`config.toml`, with `INGLENOOK_SECTION__KEY` overrides."""

import difflib
import os
import re
import tomllib
import zoneinfo
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from common.errors import UserError

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")

Port = Annotated[int, Field(ge=0, le=65535)]
VoiceName = Literal["kokoro", "piper"]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )


class ServiceSection(Section):
    python: str = ""
    gpu: str = "cpu"

    @field_validator("gpu")
    @classmethod
    def _names_a_card(cls, gpu: str) -> str:
        if gpu.lower() == "cpu":
            return "cpu"
        if not re.fullmatch(r"\d+|(GPU|MIG)-[0-9a-fA-F-]+", gpu):
            raise ValueError('give a card\'s index or UUID, or "cpu"')
        return gpu


class ModelSection(ServiceSection):
    model: str = ""


class GatewaySection(ServiceSection):
    host: str = "127.0.0.1"
    http_port: Port = 8440
    https_port: Port = 8443
    end_of_speech_ms: Annotated[int, Field(ge=300, le=900)] = 450
    max_turns: Annotated[int, Field(ge=1, le=64)] = 4
    retry: bool = True

    @field_validator("host")
    @classmethod
    def _is_loopback(cls, host: str) -> str:
        if host.lower() not in LOOPBACK_HOSTS:
            raise ValueError(f"only this machine is served, so use {', '.join(LOOPBACK_HOSTS)}")
        return host.lower()


class LlmSection(ModelSection):
    url: str = ""
    api_key: str = Field(default="", repr=False)

    @field_validator("url")
    @classmethod
    def _is_api_root(cls, url: str) -> str:
        if not url:
            return url
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give the server's address, such as http://127.0.0.1:11434/v1")
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return parts._replace(path=path or "/v1").geturl()


class KokoroSection(ModelSection):
    voice: Annotated[str, Field(pattern=r"^\w+$")] = "af_heart"


class WatchdogSection(ServiceSection):
    max_growth_mb: Annotated[int, Field(ge=1)] = 400


class VoiceSection(Section):
    chain: Annotated[tuple[VoiceName, ...], Field(min_length=1)] = ("kokoro", "piper")

    @field_validator("chain", mode="before")
    @classmethod
    def _list_from_text(cls, chain: object) -> object:
        return re.findall(r"\w+", chain) if isinstance(chain, str) else chain


class HomeSection(Section):
    zone: str = ""
    place: str = ""

    @field_validator("zone")
    @classmethod
    def _is_known(cls, zone: str) -> str:
        if not zone:
            return zone
        if known := find_zone(zone):
            return known
        near = _did_you_mean(zone, _zones().values())
        raise ValueError(f"give a time zone such as Europe/London{near}")


class OnlineSection(Section):
    weather: bool = False


class LogsSection(Section):
    transcripts: bool = False


class Config(Section):
    home: HomeSection = HomeSection()
    online: OnlineSection = OnlineSection()
    logs: LogsSection = LogsSection()
    voice: VoiceSection = VoiceSection()
    gateway: GatewaySection = GatewaySection()
    vad: ServiceSection = ServiceSection()
    stt: ModelSection = ModelSection()
    brain: ServiceSection = ServiceSection()
    llm: LlmSection = LlmSection()
    tts_kokoro: KokoroSection = KokoroSection()
    tts_piper: ModelSection = ModelSection()
    watchdog: WatchdogSection = WatchdogSection()

    @property
    def voice_services(self) -> list[str]:
        return [f"tts_{voice}" for voice in dict.fromkeys(self.voice.chain)]

    @property
    def services(self) -> dict[str, ServiceSection]:
        """The processes that this home runs, each with its own section."""
        names = ["gateway", "vad", "stt", "brain", *self.voice_services, "watchdog"]
        if not self.llm.url:
            names.append("llm")
        return {name: getattr(self, name) for name in names}


def find_zone(name: str) -> str | None:
    """The IANA spelling of a zone's name, whatever its letter case."""
    return _zones().get(name.lower().replace(" ", "_"))


def load_config(file: Path, env: Mapping[str, str] = os.environ) -> Config:
    values = _read(file)
    origins: dict[tuple[str, ...], str] = {}
    for name, value in env.items():
        if override := re.fullmatch(r"inglenook_(\w+?)__(\w+)", name.lower()):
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
        raise UserError(f"{origins.get(place, file)}: {_explain(place, mistake)}") from None


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f'{file} is not valid TOML: {error}. Write one key = "value" a line, '
            "in straight quotes, under its [section]."
        ) from None


def _explain(place: tuple[str, ...], mistake: ErrorDetails) -> str:
    key = ".".join(place)
    if mistake["type"] == "extra_forbidden":
        near = _did_you_mean(key, _known_keys())
        return f"{key} is not a setting{near}. Correct it or remove it."
    if mistake["type"] == "model_type":
        return f"{key} is a section. Write [{key}] on a line of its own, with its keys below."
    reason = mistake["msg"].removeprefix("Value error, ")
    return f"{key} cannot be {mistake['input']!r}: {reason[0].lower()}{reason[1:]}."


def _known_keys() -> list[str]:
    sections = Config().model_dump()
    return [*sections, *(f"{section}.{key}" for section in sections for key in sections[section])]


def _did_you_mean(typed: str, choices: Iterable[str]) -> str:
    by_lower = {choice.lower(): choice for choice in choices}
    near = difflib.get_close_matches(typed.lower(), by_lower, n=1)
    return f" (did you mean {by_lower[near[0]]}?)" if near else ""


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in zoneinfo.available_timezones()}
