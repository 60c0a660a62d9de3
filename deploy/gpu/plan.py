"""Assigns services to GPUs. An explicit `SERVICE.gpu` is kept, and "auto" is chosen here."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from common.config.settings import Config
from common.models import store
from common.models.catalogue import candidates
from common.registry import SERVICES
from common.runtime import hardware
from common.runtime.hardware import Profile
from common.storage.home import Home
from deploy.capacity import measure_capacity
from deploy.environments import python_of
from deploy.gpu.devices import Gpu, find_gpus, llm_has_cuda

_PROFILES = ("no GPU", "one GPU", "two GPUs")
_LLM_PROFILES: tuple[Profile, ...] = ("large", "strong", "light")
_HEADROOM_MB = 500  # for a desktop, or a long sentence
_UNKNOWN_LLM_MB = 5000
_NO_CUDA = (
    "llm runs on the CPU, because its server was built without CUDA. "
    'Put a CUDA build of llama-server on PATH, or set llm.gpu = "cpu".'
)


@dataclass(frozen=True)
class Placement:
    """Where one service runs, and how much GPU memory it should need."""

    visible_devices: str = ""  # the value of CUDA_VISIBLE_DEVICES
    on_gpu: bool = False
    gpu: Gpu | None = None
    expected_mb: int = 0


@dataclass
class GpuPlan:
    """The placement of every service, and the size of LLM that fits."""

    gpus: Sequence[Gpu]
    placements: dict[str, Placement] = field(default_factory=dict)
    llm_profile: str = "auto"
    warnings: list[str] = field(default_factory=list)

    @property
    def profile(self) -> str:
        return _PROFILES[min(len(self.gpus), 2)]

    @property
    def settings(self) -> dict[tuple[str, str], str]:
        """The values that override the config, by section and key."""
        gpus = {
            (name, "gpu"): placement.visible_devices if placement.on_gpu else "cpu"
            for name, placement in self.placements.items()
            if not (name == "llm" and hardware.has_metal())  # there, "auto" means Metal
        }
        return gpus | {("llm", "profile"): self.llm_profile}

    def applied_to(self, config: Config) -> Config:
        for (name, key), value in self.settings.items():
            section = getattr(config, name).model_copy(update={key: value})
            config = config.model_copy(update={name: section})
        return config

    def expected_mb(self, gpu: Gpu) -> int:
        return sum(one.expected_mb for one in self.placements.values() if one.gpu == gpu)

    def free_mb(self, gpu: Gpu) -> int:
        # Ignore current use, so that the same models are chosen at every start.
        return gpu.total_mb - _HEADROOM_MB - self.expected_mb(gpu)


def plan_this_machine(home: Home, config: Config) -> GpuPlan:
    return _Planner(home, config).plan()


class _Planner:
    def __init__(self, home: Home, config: Config) -> None:
        self._home = home
        self._config = config
        placements = dict.fromkeys(config.services, Placement())
        self._plan = GpuPlan(find_gpus(), placements, config.llm.profile)

    def plan(self) -> GpuPlan:
        plan, services = self._plan, self._config.services
        pinned = [name for name, section in services.items() if section.on_gpu]
        in_order = sorted(services, key=lambda name: SERVICES[name].gpu_order)
        placeable = [name for name in in_order if SERVICES[name].gpu_order]
        automatic = [name for name in placeable if services[name].gpu == "auto"]
        for name in sorted([*pinned, *automatic], key=lambda name: name == "llm"):
            if name in pinned:
                self._pin(name, services[name].gpu)
            elif plan.gpus:
                self._choose(name)
        if plan.llm_profile == "auto" and "llm" in services and not self._config.llm.model:
            plan.llm_profile = measure_capacity(self._home).profile
        for gpu in plan.gpus:
            if plan.expected_mb(gpu) > gpu.total_mb:
                names = ", ".join(name for name, one in plan.placements.items() if one.gpu == gpu)
                plan.warnings.append(
                    f"The plan cannot fit: card {gpu.index} has {gpu.total_mb:,} MB, and {names} "
                    f"may need {plan.expected_mb(gpu):,} MB. "
                    'Set one\'s gpu to another card or to "cpu", or choose a smaller llm.model.'
                )
        return plan

    def _pin(self, name: str, setting: str) -> None:
        plan = self._plan
        found = [
            gpu for gpu in plan.gpus if setting == str(gpu.index) or gpu.uuid.startswith(setting)
        ]
        is_slice = setting.startswith("MIG-") and bool(plan.gpus)  # NVML lists only whole GPUs
        plan.placements[name] = Placement(setting)
        if len(found) != 1 and not is_slice:
            gpus = ", ".join(f"{gpu.index} ({gpu.name})" for gpu in plan.gpus)
            fix = f"Set it to one of {gpus}, or" if gpus else "Install NVIDIA's driver, or set it"
            plan.warnings.append(
                f"{name}.gpu is {setting}, but this machine has no such card, so {name} runs on "
                f'the CPU. {fix} to "auto".'
            )
        elif self._can_use_gpu(name):
            gpu = found[0] if found else None
            plan.placements[name] = Placement(setting, True, gpu, self._estimate_mb(name, gpu))

    def _choose(self, name: str) -> None:
        plan, section = self._plan, self._config.services[name]
        if getattr(section, "engine", "") == "auto" and not section.python:
            return  # only its torch engine can use a GPU, and that is not installed
        if not self._can_use_gpu(name):
            return
        # Services share the largest GPU (the last, in a tie).
        shared, *others = sorted(plan.gpus, key=lambda one: (-_whole_gb(one), -one.index))
        others.sort(key=lambda one: (-_whole_gb(one), one.index))
        for gpu in [*others, shared] if SERVICES[name].prefers_own_gpu else [shared, *others]:
            if (need_mb := self._estimate_mb(name, gpu)) <= plan.free_mb(gpu):
                plan.placements[name] = Placement(str(gpu.index), True, gpu, need_mb)
                return
        if name == "llm":
            plan.llm_profile = self._config.llm.profile
        plan.warnings.append(
            f"The plan cannot fit {name}, which may need {need_mb:,} MB of a card, so it runs on "
            f'the CPU. To make room, set another service\'s gpu to "cpu".'
        )

    def _can_use_gpu(self, name: str) -> bool:
        if name == "llm" and not llm_has_cuda(python_of(self._home, self._config.llm)):
            self._plan.warnings.append(_NO_CUDA)
            return False
        engine = getattr(getattr(self._config, name), "engine", "")
        return SERVICES[name].gpu_mb > 0 and engine != "onnx"

    def _estimate_mb(self, name: str, gpu: Gpu | None) -> int:
        """Returns the memory needed. For the LLM, it also picks the largest profile that fits."""
        if name != "llm":
            return SERVICES[name].gpu_mb
        chosen = self._config.llm.profile
        for profile in _LLM_PROFILES if chosen == "auto" else (chosen,):
            need_mb = _llm_mb(self._home, self._config, profile)
            self._plan.llm_profile = profile
            if need_mb <= (self._plan.free_mb(gpu) if gpu else 0):
                break
        return need_mb


def _llm_mb(home: Home, config: Config, profile: Profile) -> int:
    """Estimates how much GPU memory the language model needs."""
    llm = config.llm.model_copy(update={"profile": profile})
    best = candidates("llm", home, config.model_copy(update={"llm": llm}))[0]
    size_mb = best.size_mb
    if size_mb is None and (model := store.find(home, best)):
        size_mb = model.weights.stat().st_size // 1_000_000
    return (size_mb or _UNKNOWN_LLM_MB) + SERVICES["llm"].gpu_mb


def _whole_gb(gpu: Gpu) -> int:
    """Rounds the size, because two GPUs of one model may differ by a few megabytes."""
    return round(gpu.total_mb / 2**30 * 1e6)
