"""The registry of services: one entry for each, saying what it can do.

An entry gives a service its config section, its process under supervisord, its place in the GPU
plan and, for a voice, its place in the voice chain. Its code is the package `services.NAME`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class TorchEnvironment:
    """A virtual environment that `inglenook voice install` builds, from the extra of that name."""

    name: str
    imports: tuple[str, ...]  # the modules whose import shows that it works
    packages: tuple[str, ...] = ()  # any more that it needs from the default install
    caveat: str = ""


@dataclass(frozen=True)
class VoiceTraits:
    """How the gateway may use a text-to-speech service."""

    is_custom: bool = False  # it speaks only the family's own voices, and is not always installed
    has_speakers: bool = False  # it has named voices, which a family's voice can take as its base
    converts: bool = False  # it does not read text, but converts the base voice's speech
    whole_sentences: bool = False  # it would say a clause as if it were a sentence


@dataclass(frozen=True)
class ServiceSpec:
    """What the rest of Inglenook knows about one service."""

    name: str
    package: str = "services"
    voice: VoiceTraits | None = None
    has_model: bool = False  # listed under its name in `common/models/catalogue.toml`
    prepares_model: bool = False  # its `loader.prepare` derives faster files after a download
    torch_model: str = ""  # the catalogue's name for the weights of its optional torch engine
    environment: TorchEnvironment | None = None
    can_be_hosted: bool = False  # on a second machine
    gpu_mb: int = 0  # an estimate, with about 400 for the CUDA context; 0 if it uses no GPU
    gpu_order: int = 0  # when "auto" places it, from 1; 0 for only when the owner names a GPU
    prefers_own_gpu: bool = False

    @property
    def backend(self) -> str:
        """A voice's name in `voice.chain`."""
        return self.name.removeprefix("tts_")


_KOKORO_ON_TORCH = TorchEnvironment(
    "kokoro",
    ("services.tts_kokoro.torch_engine", "services.vad.torch_engine", "services.vad.open_mics"),
    ("faster-whisper", "onnx", "onnxruntime", "piper-tts", "pymicro-wakeword", "pywebrtc-audio"),
)

# The voices are in the order of the default chain.
_SPECS = (
    ServiceSpec("gateway"),
    ServiceSpec("vad", environment=_KOKORO_ON_TORCH, gpu_mb=500),
    ServiceSpec(
        "stt", has_model=True, prepares_model=True, can_be_hosted=True, gpu_mb=1000, gpu_order=2
    ),
    ServiceSpec("brain"),
    ServiceSpec(
        "tts_omni",
        voice=VoiceTraits(is_custom=True, whole_sentences=True),
        has_model=True,
        environment=TorchEnvironment(
            "omni",
            ("services.tts_omni.engine",),
            caveat="OmniVoice's weights are for non-commercial use only (CC-BY-NC).",
        ),
        can_be_hosted=True,
        gpu_mb=5500,
        gpu_order=1,
        prefers_own_gpu=True,
    ),
    ServiceSpec(
        "tts_rvc",
        voice=VoiceTraits(is_custom=True, converts=True),
        has_model=True,
        environment=TorchEnvironment("rvc", ("services.tts_rvc.engine",)),
        can_be_hosted=True,
        gpu_mb=1800,
        gpu_order=4,
    ),
    ServiceSpec(
        "tts_kokoro",
        voice=VoiceTraits(has_speakers=True),
        has_model=True,
        prepares_model=True,
        torch_model="kokoro_torch",
        environment=_KOKORO_ON_TORCH,
        can_be_hosted=True,
        gpu_mb=1300,
        gpu_order=3,
    ),
    ServiceSpec("tts_piper", voice=VoiceTraits(), has_model=True, can_be_hosted=True),
    ServiceSpec("watchdog", package="deploy"),
    ServiceSpec("bridge"),
    # Its model is chosen to fit the GPU memory that is left, so it is placed last.
    ServiceSpec("llm", has_model=True, can_be_hosted=True, gpu_mb=1500, gpu_order=99),
    ServiceSpec("host"),
)

SERVICES = {spec.name: spec for spec in _SPECS}
VOICES = {spec.backend: spec.voice for spec in _SPECS if spec.voice}
ENVIRONMENTS = {spec.environment.name: spec.environment for spec in _SPECS if spec.environment}
HOSTED_SERVICES = tuple(spec.name for spec in _SPECS if spec.can_be_hosted)
# The house works without these.
OPTIONAL_SERVICES = tuple(spec.name for spec in _SPECS if spec.voice and spec.voice.is_custom)
(BASE_VOICE_SERVICE,) = (spec.name for spec in _SPECS if spec.voice and spec.voice.has_speakers)
