"""The schema of `config.toml`: every setting, with its default and its limits."""

import re
from contextlib import suppress
from datetime import time
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, create_model, field_validator

from common.config import types
from common.config.integrations import BridgeSection, HostEntry, HostSection, Label, McpServer
from common.config.types import PathText, Section, ServiceSection
from common.household.time_zones import find_zone, zone_countries, zone_names
from common.registry import BASE_VOICE_SERVICE, OPTIONAL_SERVICES, SERVICES, VOICES
from common.runtime.errors import did_you_mean

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")

EndOfSpeech = Annotated[int, Field(ge=300, le=900)]
Words = Annotated[str, Field(min_length=1, max_length=100)]
Engine = Literal["auto", "onnx", "torch"]
Chain = Annotated[
    tuple[types.BackendName, ...], Field(min_length=1), BeforeValidator(types.list_from_text)
]


def _time_of_day(value: object) -> str:
    """Parses a time of day, and returns it as HH:MM."""
    found = re.fullmatch(
        r"(\d\d?)(?:[:.](\d\d)(?::\d\d)?)? ?(?:([ap])\.?m\.?)?", str(value).strip().lower()
    )
    with suppress(ValueError):
        if found and found[3] and int(found[1]) <= 12:
            return f"{time(int(found[1]) % 12 + 12 * (found[3] == 'p'), int(found[2] or 0)):%H:%M}"
        if found and found[2] and not found[3] and not isinstance(value, float):
            return f"{time(int(found[1]), int(found[2])):%H:%M}"
    raise ValueError('give a time in quotes, such as "22:30" or "10:30 pm"')


TimeOfDay = Annotated[str, BeforeValidator(_time_of_day)]


class ModelSection(ServiceSection):
    """The settings of a service that loads a model."""

    model: PathText = ""


class GatewaySection(ServiceSection):
    """The `[gateway]` settings: addresses, certificates and turn limits."""

    host: types.OwnAddress = "0.0.0.0"
    http_port: types.Port = 8440
    https_port: types.Port = 8443
    names: types.Texts = ()
    proxies: types.Networks = ()
    certificate: PathText = ""
    key: PathText = ""
    end_of_speech_ms: EndOfSpeech = 450
    max_turns: Annotated[int, Field(ge=1, le=64)] = 4
    retry: bool = True

    @field_validator("names")
    @classmethod
    def _are_hosts(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        plain = tuple(name.lower().rstrip(".") for name in names)
        if not all(re.fullmatch(r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})*", name) for name in plain):
            raise ValueError(
                'give names with no https:// and no port, such as ["nook.example.org"]'
            )
        return plain


class LlmSection(ModelSection):
    """The `[llm]` settings: the bundled language model, or the owner's own server."""

    url: str = ""
    api_key: types.Verbatim = Field(default="", repr=False)
    context: Annotated[int, Field(ge=1024)] = 4096
    tools: bool = True
    profile: Literal["auto", "tiny", "light", "strong", "large"] = "auto"

    @property
    def is_on(self) -> bool:
        return not self.url

    @property
    def is_on_this_machine(self) -> bool:
        return not self.url or urlsplit(self.url).hostname in LOOPBACK_HOSTS

    @field_validator("url")
    @classmethod
    def _is_api_root(cls, url: str) -> str:
        return url and _api_root(url, "/chat/completions", "http://127.0.0.1:11434/v1", path="/v1")


class KokoroSection(ModelSection):
    """The `[tts_kokoro]` settings."""

    voice: Annotated[str, Field(pattern=r"^\w+$")] = "af_heart"
    stream: bool = True
    engine: Engine = "auto"

    @property
    def wants_torch(self) -> bool:
        return self.engine == "torch" or (self.engine == "auto" and self.on_gpu)


class WeightsSection(Section):
    """The settings of a model that has no service of its own."""

    model: PathText = ""


class OmniSection(ModelSection):
    """The `[tts_omni]` settings."""

    steps: Annotated[int, Field(ge=1, le=64)] = 16
    rest_s: Annotated[float, Field(gt=0, le=86_400)] = 180


class RvcSection(ModelSection):
    """The `[tts_rvc]` settings."""

    pitch_method: Literal["rmvpe", "pm"] = "rmvpe"
    rest_s: Annotated[float, Field(gt=0, le=86_400)] = 120


class VadSection(ServiceSection):
    """The `[vad]` settings."""

    engine: Engine = "auto"


class WatchdogSection(ServiceSection):
    """The `[watchdog]` settings."""

    max_growth_mb: Annotated[int, Field(ge=1)] = 400


class VoiceSection(Section):
    """The `[voice]` settings: the household's voice, and the order of its backends."""

    name: str = ""
    chain: Chain = tuple(VOICES)
    slowest_pace: Annotated[float, Field(ge=1, le=100)] = 1

    @field_validator("chain")
    @classmethod
    def _can_always_speak(cls, chain: tuple[str, ...]) -> tuple[str, ...]:
        if all(VOICES[backend].is_custom for backend in chain):
            raise ValueError('add "kokoro" or "piper", to speak while the others load or rest')
        return chain


class HomeSection(Section):
    """The `[home]` settings: place, units, quiet hours and the wake word."""

    zone: str = ""
    place: str = ""
    country: str = ""
    units: Literal["", "us", "uk", "metric"] = ""
    emergency_number: str = ""
    sleep_from: TimeOfDay = "22:30"
    sleep_until: TimeOfDay = "06:30"
    wake_word: PathText = "Alexa"
    pronounce: dict[Words, Words] = Field(default={})

    def is_asleep_at(self, now: time) -> bool:
        start, end, clock = self.sleep_from, self.sleep_until, f"{now:%H:%M}"
        return start <= clock < end if start <= end else clock >= start or clock < end

    @field_validator("units", mode="before")
    @classmethod
    def _in_any_case(cls, units: object) -> object:
        return units.strip().lower() if isinstance(units, str) else units

    @field_validator("wake_word")
    @classmethod
    def _can_be_said(cls, word: str) -> str:
        is_name = re.fullmatch(r"(?:[^\W\d_][ ,'’-]*){3,40}", word)
        if not (is_name or word.lower().endswith(".json")):
            raise ValueError("give a name of 3 to 40 letters, or a wake word model's .json file")
        return " ".join(word.split()) if is_name else word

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
        near = did_you_mean(zone, zone_names().values())
        raise ValueError(f"give a time zone such as Europe/London{near}")


class OnlineSection(Section):
    """The `[online]` settings: which internet services the skills may use."""

    weather: bool = False
    forecast_url: str = "https://api.open-meteo.com"
    geocoding_url: str = "https://geocoding-api.open-meteo.com"
    search_url: str = ""
    radio: bool = False
    radio_url: str = "https://all.api.radio-browser.info"

    @field_validator("radio_url")
    @classmethod
    def _is_radio_browser(cls, url: str) -> str:
        return _api_root(url, "/json(/.*)?", "http://127.0.0.1:8080")

    @field_validator("forecast_url", "geocoding_url")
    @classmethod
    def _is_open_meteo(cls, url: str) -> str:
        return _api_root(url, "/v1(/forecast|/search)?", "http://127.0.0.1:8080")

    @field_validator("search_url")
    @classmethod
    def _is_searxng(cls, url: str) -> str:
        return url and _api_root(url, "/search", "http://127.0.0.1:8888")


class MediaSection(Section):
    """The `[media]` settings: the music folder and the radio stations."""

    enabled: bool = False
    folder: PathText = ""
    stations: dict[Words, str] = Field(default={}, repr=False)

    @field_validator("stations")
    @classmethod
    def _are_streams(cls, stations: dict[str, str]) -> dict[str, str]:
        for name, url in stations.items():
            if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
                raise ValueError(f"give {name} the http:// or https:// address of its stream")
        return stations


class LogsSection(Section):
    """The `[logs]` settings."""

    transcripts: bool = False


def _default_sections() -> dict[str, Any]:
    kinds = {
        name: ModelSection if one.has_model else ServiceSection for name, one in SERVICES.items()
    }
    return {name: (kind, kind()) for name, kind in kinds.items()}


if TYPE_CHECKING:
    _ServiceSections = Section
else:
    _ServiceSections = create_model("_ServiceSections", __base__=Section, **_default_sections())


class Config(_ServiceSections):
    """All of the settings, one field for each section of `config.toml`.

    Every service in the registry has a section. It is listed here only if it has keys of its own,
    or if code refers to it by name.
    """

    home: HomeSection = HomeSection()
    online: OnlineSection = OnlineSection()
    media: MediaSection = MediaSection()
    logs: LogsSection = LogsSection()
    voice: VoiceSection = VoiceSection()
    gateway: GatewaySection = GatewaySection()
    vad: VadSection = VadSection()
    stt: ModelSection = ModelSection()
    encoder: WeightsSection = WeightsSection()
    llm: LlmSection = LlmSection()
    tts_omni: OmniSection = OmniSection()
    tts_rvc: RvcSection = RvcSection()
    tts_kokoro: KokoroSection = KokoroSection()
    kokoro_torch: WeightsSection = WeightsSection()
    watchdog: WatchdogSection = WatchdogSection()
    bridge: BridgeSection = BridgeSection()
    mcp: dict[Label, McpServer] = Field(default={})
    hosts: dict[Label, HostEntry] = Field(default={})
    host: HostSection = HostSection()

    @property
    def is_a_host(self) -> bool:
        """Whether this home works for another, and has no gateway of its own."""
        return bool(self.host.services)

    @property
    def chain(self) -> list[str]:
        """The voice backends in order. By default, only those that some machine has."""
        is_written = "chain" in self.voice.model_fields_set
        return [
            voice
            for voice in dict.fromkeys(self.voice.chain)
            if is_written or not VOICES[voice].is_custom or self._is_installed(f"tts_{voice}")
        ]

    @property
    def voice_services(self) -> list[str]:
        names = [f"tts_{voice}" for voice in self.chain]
        if any(VOICES[voice].converts for voice in self.chain):
            names.append(BASE_VOICE_SERVICE)
        return list(dict.fromkeys(names))

    @property
    def base_voice(self) -> str:
        """The built-in speaker that is used when a voice names none."""
        return self.tts_kokoro.voice

    @property
    def services(self) -> dict[str, ServiceSection]:
        """The processes that this home runs, each with its own section."""
        if self.is_a_host:
            return {name: getattr(self, name) for name in ("host", *self.host.services, "watchdog")}
        voices = [name for name in self.voice_services if not self._is_only_hosted(name)]
        return {
            name: section
            for name, spec in SERVICES.items()
            if (section := getattr(self, name)).is_on and (not spec.voice or name in voices)
        }

    def _is_installed(self, service: str) -> bool:
        return bool(getattr(self, service).python) or self._is_only_hosted(service)

    def _is_only_hosted(self, service: str) -> bool:
        is_hosted = any(service in host.services for host in self.hosts.values())
        return is_hosted and service in OPTIONAL_SERVICES and not getattr(self, service).python


def _api_root(url: str, endpoint: str, example: str, *, path: str = "") -> str:
    """`url` less any `endpoint` that it was copied with, and with `path` if it has none."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"give the server's address, such as {example}")
    root = re.sub(f"{endpoint}$", "", parts.path.rstrip("/"))
    return parts._replace(path=root or path).geturl()
