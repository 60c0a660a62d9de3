"""`config.toml`, with `INGLENOOK_SECTION__KEY` overrides."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from common.errors import UserError
from common.zones import find_zone, zone_countries, zone_names

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")

Port = Annotated[int, Field(ge=0, le=65535)]
Words = Annotated[str, Field(min_length=1, max_length=100)]
VoiceName = Literal["omni", "rvc", "kokoro", "piper"]
Engine = Literal["auto", "onnx", "torch"]

# They speak in the family's own voice. Each has an environment of its own, and may be done without.
OWN_VOICES = ("omni", "rvc")
OPTIONAL_SERVICES = tuple(f"tts_{voice}" for voice in OWN_VOICES)


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )


class ServiceSection(Section):
    python: str = ""
    gpu: str = "auto"

    @property
    def on_gpu(self) -> bool:
        """`up` replaces "auto" for the services that it starts."""
        return self.gpu not in ("auto", "cpu")

    @field_validator("gpu")
    @classmethod
    def _names_a_card(cls, gpu: str) -> str:
        if gpu.lower() in ("auto", "cpu"):
            return gpu.lower()
        if re.fullmatch(r"[0-9]+", gpu):
            return str(int(gpu))
        if not re.fullmatch(r"(?i)(GPU|MIG)-[0-9a-f-]+", gpu):
            raise ValueError('give one card\'s index or UUID, "cpu" or "auto"')
        return gpu[:3].upper() + gpu[3:].lower()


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
    context: Annotated[int, Field(ge=1024)] = 4096
    tools: bool = True
    profile: Literal["auto", "light", "strong", "large"] = "auto"

    @property
    def is_on_this_machine(self) -> bool:
        return not self.url or urlsplit(self.url).hostname in LOOPBACK_HOSTS

    @field_validator("url")
    @classmethod
    def _is_api_root(cls, url: str) -> str:
        if not url:
            return url
        return _api_root(url, "/chat/completions", example="http://127.0.0.1:11434/v1", path="/v1")


class KokoroSection(ModelSection):
    voice: Annotated[str, Field(pattern=r"^\w+$")] = "af_heart"
    stream: bool = True
    engine: Engine = "auto"

    @property
    def wants_torch(self) -> bool:
        return self.engine == "torch" or (self.engine == "auto" and self.on_gpu)


class WeightsSection(Section):
    model: str = ""


class OmniSection(ModelSection):
    steps: Annotated[int, Field(ge=1, le=64)] = 16
    rest_s: Annotated[float, Field(gt=0, le=86_400)] = 180


class RvcSection(ModelSection):
    pitch_method: Literal["rmvpe", "pm"] = "rmvpe"
    rest_s: Annotated[float, Field(gt=0, le=86_400)] = 120


class VadSection(ServiceSection):
    engine: Engine = "auto"


class WatchdogSection(ServiceSection):
    max_growth_mb: Annotated[int, Field(ge=1)] = 400


class VoiceSection(Section):
    name: str = ""
    chain: Annotated[tuple[VoiceName, ...], Field(min_length=1)] = get_args(VoiceName)

    @field_validator("chain", mode="before")
    @classmethod
    def _list_from_text(cls, chain: object) -> object:
        return re.findall(r"\w+", chain) if isinstance(chain, str) else chain

    @field_validator("chain")
    @classmethod
    def _can_always_speak(cls, chain: tuple[VoiceName, ...]) -> tuple[VoiceName, ...]:
        if set(chain) <= set(OWN_VOICES):
            raise ValueError('add "kokoro" or "piper", to speak while the others load or rest')
        return chain


class HomeSection(Section):
    zone: str = ""
    place: str = ""
    country: str = ""
    units: Literal["", "us", "uk", "metric"] = ""
    emergency_number: str = ""
    pronounce: dict[Words, Words] = {}

    @field_validator("units", mode="before")
    @classmethod
    def _in_any_case(cls, units: object) -> object:
        return units.strip().lower() if isinstance(units, str) else units

    @field_validator("country")
    @classmethod
    def _is_a_code(cls, country: str) -> str:
        code = "GB" if country.upper() == "UK" else country.upper()
        if code and code not in zone_countries().values():
            raise ValueError("give a two-letter code, such as US or GB")
        return code

    @field_validator("emergency_number")
    @classmethod
    def _can_be_dialled(cls, number: str) -> str:
        if number and not re.fullmatch(r"[0-9]{2,5}(?:[ -]?[0-9]{2,6}){0,4}", number):
            raise ValueError('give its digits in quotes, such as "911"')
        return number

    @field_validator("zone")
    @classmethod
    def _is_known(cls, zone: str) -> str:
        if not zone:
            return zone
        if known := find_zone(zone):
            return known
        near = _did_you_mean(zone, zone_names().values())
        raise ValueError(f"give a time zone such as Europe/London{near}")


class OnlineSection(Section):
    weather: bool = False
    forecast_url: str = "https://api.open-meteo.com"
    geocoding_url: str = "https://geocoding-api.open-meteo.com"
    search_url: str = ""

    @field_validator("forecast_url", "geocoding_url")
    @classmethod
    def _is_open_meteo(cls, url: str) -> str:
        return _api_root(url, "/v1(/forecast|/search)?", example="http://127.0.0.1:8080")

    @field_validator("search_url")
    @classmethod
    def _is_searxng(cls, url: str) -> str:
        return url and _api_root(url, "/search", example="http://127.0.0.1:8888")


class LogsSection(Section):
    transcripts: bool = False


class Config(Section):
    home: HomeSection = HomeSection()
    online: OnlineSection = OnlineSection()
    logs: LogsSection = LogsSection()
    voice: VoiceSection = VoiceSection()
    gateway: GatewaySection = GatewaySection()
    vad: VadSection = VadSection()
    stt: ModelSection = ModelSection()
    brain: ServiceSection = ServiceSection()
    llm: LlmSection = LlmSection()
    tts_omni: OmniSection = OmniSection()
    tts_rvc: RvcSection = RvcSection()
    tts_kokoro: KokoroSection = KokoroSection()
    kokoro_torch: WeightsSection = WeightsSection()
    tts_piper: ModelSection = ModelSection()
    watchdog: WatchdogSection = WatchdogSection()

    @property
    def chain(self) -> list[str]:
        """Unless the owner has written it out, it has only the voices that are installed."""
        is_written = "chain" in self.voice.model_fields_set
        return [
            voice
            for voice in dict.fromkeys(self.voice.chain)
            if is_written or voice not in OWN_VOICES or getattr(self, f"tts_{voice}").python
        ]

    @property
    def voice_services(self) -> list[str]:
        voices = [*self.chain, "kokoro"] if "rvc" in self.chain else self.chain
        return [f"tts_{voice}" for voice in dict.fromkeys(voices)]

    @property
    def services(self) -> dict[str, ServiceSection]:
        """The processes that this home runs, each with its own section."""
        names = ["gateway", "vad", "stt", "brain", *self.voice_services, "watchdog"]
        if not self.llm.url:
            names.append("llm")
        return {name: getattr(self, name) for name in names}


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


def _api_root(url: str, endpoint: str, *, example: str, path: str = "") -> str:
    """`url` less any `endpoint` that it was copied with, and with `path` if it has none."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"give the server's address, such as {example}")
    root = re.sub(f"{endpoint}$", "", parts.path.rstrip("/"))
    return parts._replace(path=root or path).geturl()
