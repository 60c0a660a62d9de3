"""Which card each service gets. The owner's `SERVICE.gpu` stands, and "auto" fills in the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from common.config.settings import Config
from common.runtime import hardware
from common.runtime.hardware import Profile
from common.storage.home import Home
from deploy.capacity import capacity
from deploy.environments import python_of
from deploy.gpu import needs
from deploy.gpu.cards import Card, find_cards, llm_has_cuda

_PROFILES = ("no GPU", "one GPU", "two GPUs")
_LLM_PROFILES: tuple[Profile, ...] = ("large", "strong", "light")
# In the order in which they get room. The LLM is last, since it comes in several sizes.
_PLACED = ("tts_omni", "stt", "tts_kokoro", "tts_rvc", "llm")
_NO_CUDA = (
    "llm runs on the CPU, because its server was built without CUDA. "
    'Put a CUDA build of llama-server on PATH, or set llm.gpu = "cpu".'
)


@dataclass(frozen=True)
class Place:
    visible: str = ""  # its CUDA_VISIBLE_DEVICES
    on_gpu: bool = False
    card: Card | None = None
    expected_mb: int = 0


@dataclass
class Plan:
    cards: Sequence[Card]
    places: dict[str, Place] = field(default_factory=dict)
    llm_profile: str = "auto"
    warnings: list[str] = field(default_factory=list)

    @property
    def profile(self) -> str:
        return _PROFILES[min(len(self.cards), 2)]

    @property
    def settings(self) -> dict[tuple[str, str], str]:
        """What replaces the config's own values."""
        gpus = {
            (name, "gpu"): place.visible if place.on_gpu else "cpu"
            for name, place in self.places.items()
            if not (name == "llm" and hardware.has_metal())  # there, "auto" means Metal
        }
        return gpus | {("llm", "profile"): self.llm_profile}

    def applied_to(self, config: Config) -> Config:
        for (name, key), value in self.settings.items():
            section = getattr(config, name).model_copy(update={key: value})
            config = config.model_copy(update={name: section})
        return config

    def expected_mb(self, card: Card) -> int:
        return sum(place.expected_mb for place in self.places.values() if place.card == card)

    def room_mb(self, card: Card) -> int:
        # From the whole of it, so that the models chosen do not change from one start to the next.
        return card.total_mb - needs.HEADROOM_MB - self.expected_mb(card)


def plan_this_machine(home: Home, config: Config) -> Plan:
    return _Planner(home, config).plan()


class _Planner:
    def __init__(self, home: Home, config: Config) -> None:
        self._home = home
        self._config = config
        places = dict.fromkeys(config.services, Place())
        self._plan = Plan(find_cards(), places, config.llm.profile)

    def plan(self) -> Plan:
        plan, services = self._plan, self._config.services
        pinned = [name for name, section in services.items() if section.on_gpu]
        free = [name for name in _PLACED if name in services and services[name].gpu == "auto"]
        for name in sorted([*pinned, *free], key=lambda name: name == "llm"):
            if name in pinned:
                self._pin(name, services[name].gpu)
            elif plan.cards:
                self._choose(name)
        if plan.llm_profile == "auto" and "llm" in services and not self._config.llm.model:
            plan.llm_profile = capacity(self._home).profile
        for card in plan.cards:
            if plan.expected_mb(card) > card.total_mb:
                names = ", ".join(name for name, one in plan.places.items() if one.card == card)
                plan.warnings.append(
                    f"The plan cannot fit: card {card.index} has {card.total_mb:,} MB, and {names} "
                    f"may need {plan.expected_mb(card):,} MB. "
                    'Set one\'s gpu to another card or to "cpu", or choose a smaller llm.model.'
                )
        return plan

    def _pin(self, name: str, gpu: str) -> None:
        plan = self._plan
        found = [one for one in plan.cards if gpu == str(one.index) or one.uuid.startswith(gpu)]
        is_slice = gpu.startswith("MIG-") and bool(plan.cards)  # NVML lists only whole cards
        plan.places[name] = Place(gpu)
        if len(found) != 1 and not is_slice:
            cards = ", ".join(f"{card.index} ({card.name})" for card in plan.cards)
            fix = f"Set it to one of {cards}, or" if cards else "Install NVIDIA's driver, or set it"
            plan.warnings.append(
                f"{name}.gpu is {gpu}, but this machine has no such card, so {name} runs on the "
                f'CPU. {fix} to "auto".'
            )
        elif self._can_use_a_card(name):
            card = found[0] if found else None
            plan.places[name] = Place(gpu, True, card, self._need_mb(name, card))

    def _choose(self, name: str) -> None:
        plan, kokoro = self._plan, self._config.tts_kokoro
        if name == "tts_kokoro" and not (kokoro.python or kokoro.engine == "torch"):
            return
        if not self._can_use_a_card(name):
            return
        # The largest is shared, or the later of equals. OmniVoice has the next to itself.
        shared, *others = sorted(plan.cards, key=lambda one: (-_whole_gb(one), -one.index))
        others.sort(key=lambda one: (-_whole_gb(one), one.index))
        for card in [*others, shared] if name == "tts_omni" else [shared, *others]:
            if (need_mb := self._need_mb(name, card)) <= plan.room_mb(card):
                plan.places[name] = Place(str(card.index), True, card, need_mb)
                return
        if name == "llm":
            plan.llm_profile = self._config.llm.profile
        plan.warnings.append(
            f"The plan cannot fit {name}, which may need {need_mb:,} MB of a card, so it runs on "
            f'the CPU. To make room, set another service\'s gpu to "cpu".'
        )

    def _can_use_a_card(self, name: str) -> bool:
        if name == "llm" and not llm_has_cuda(python_of(self._home, self._config.llm)):
            self._plan.warnings.append(_NO_CUDA)
            return False
        engine = getattr(getattr(self._config, name), "engine", "")
        return name in (*needs.FIXED_MB, "llm") and engine != "onnx"

    def _need_mb(self, name: str, card: Card | None) -> int:
        """For the LLM, this also chooses the largest class of model that there is room for."""
        if name != "llm":
            return needs.FIXED_MB[name]
        chosen = self._config.llm.profile
        for profile in _LLM_PROFILES if chosen == "auto" else (chosen,):
            need_mb = needs.llm_mb(self._home, self._config, profile)
            self._plan.llm_profile = profile
            if need_mb <= (self._plan.room_mb(card) if card else 0):
                break
        return need_mb


def _whole_gb(card: Card) -> int:
    """Two cards of one size may differ by a few megabytes."""
    return round(card.total_mb / 2**30 * 1e6)
