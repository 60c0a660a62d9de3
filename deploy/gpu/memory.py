"""Estimates how much GPU memory the language model needs, in megabytes."""

from common.config.settings import Config
from common.models import store
from common.models.catalogue import candidates
from common.registry import SERVICES
from common.runtime.hardware import Profile
from common.storage.home import Home

HEADROOM_MB = 500  # for a desktop, or a long sentence

_UNKNOWN_LLM_MB = 5000


def llm_mb(home: Home, config: Config, profile: Profile) -> int:
    llm = config.llm.model_copy(update={"profile": profile})
    best = candidates("llm", home, config.model_copy(update={"llm": llm}))[0]
    size_mb = best.size_mb
    if size_mb is None and (model := store.find(home, best)):
        size_mb = model.weights.stat().st_size // 1_000_000
    return (size_mb or _UNKNOWN_LLM_MB) + SERVICES["llm"].gpu_mb
