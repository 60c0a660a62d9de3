"""ONNX Runtime on a CPU, if the model allows it, and CTranslate2 otherwise or on a card."""

import logging
from collections.abc import Callable
from functools import partial

from common.config.settings import Config
from common.models.derived import DerivedFiles
from common.models.store import Model
from common.runtime.errors import one_line
from common.runtime.memory import is_out_of_memory
from common.storage.home import Home
from services.stt.cublas import load_cublas
from services.stt.engine import Whisper
from services.stt.plain import PlainRunner
from services.stt.quick import QuickRunner
from services.stt.runner import Frontend

log = logging.getLogger(__name__)

_SLOWER = "Whisper runs on CTranslate2, so answers start later"


def prepare(
    home: Home, config: Config, model: Model, note: Callable[[str], None], *, anew: bool
) -> str | None:
    """Derives the CPU's graphs. If it cannot, the result says so."""
    parts = DerivedFiles.of(home, model.weights)

    def make() -> None:
        # Imported only when needed: a running service has no use for the ONNX library's memory.
        from services.stt.derive.install import install

        note(f"stt: preparing {model.name} for the CPU, which is done once.")
        install(parts, model.weights)

    reason = parts.ensure(parts.tables, make, anew=anew)
    return reason and f"{_SLOWER}: {reason}."


def load_on_card(model: Model) -> Whisper:
    load_cublas()
    frontend = Frontend(model.weights.parent)
    plain = PlainRunner(model.weights.parent, frontend, "cuda")
    (whisper := Whisper(frontend, plain, lambda: plain)).warm_up()
    return whisper


def load(home: Home, config: Config, model: Model) -> tuple[Whisper, str | None]:
    """A warm engine, and what the owner should know if it is slower than it might be."""
    folder, problem = model.weights.parent, prepare(home, config, model, log.info, anew=False)
    with model.loading():
        frontend = Frontend(folder)
    load_plain = partial(PlainRunner, folder, frontend)
    if not problem:
        try:
            quick = QuickRunner(DerivedFiles.of(home, model.weights), frontend)
            (whisper := Whisper(frontend, quick, load_plain)).warm_up()
            return whisper, None
        except Exception as error:
            if is_out_of_memory(error):
                raise
            problem = f"{_SLOWER}: {one_line(error)}. Run `inglenook models pull stt`."
    with model.loading():
        plain = load_plain()
        (whisper := Whisper(frontend, plain, lambda: plain)).warm_up()
    return whisper, problem
