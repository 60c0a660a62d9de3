"""Loads Whisper: on ONNX Runtime for a CPU if the model allows it, and else on CTranslate2."""

import logging
from collections.abc import Callable
from functools import partial

from common.config.settings import Config
from common.models.derived import DerivedFiles
from common.models.store import Model
from common.runtime.errors import one_line
from common.runtime.memory import is_out_of_memory
from common.storage.home import Home
from services.stt.ctranslate2_runner import CTranslate2Runner
from services.stt.cublas import load_cublas
from services.stt.engine import Whisper
from services.stt.onnx_runner import OnnxRunner
from services.stt.runner import Preprocessor

log = logging.getLogger(__name__)

_SLOWER = "Whisper runs on CTranslate2, so answers start later"


def prepare(
    home: Home, config: Config, model: Model, note: Callable[[str], None], *, anew: bool
) -> str | None:
    """Derives the CPU's graphs. If it cannot, the result says so."""
    derived = DerivedFiles.of(home, model.weights)

    def make() -> None:
        # Imported only when needed: a running service has no use for the ONNX library's memory.
        from services.stt.derive.graphs import install

        note(f"stt: preparing {model.name} for the CPU, which is done once.")
        install(derived, model.weights)

    reason = derived.ensure(derived.tables, make, anew=anew)
    return reason and f"{_SLOWER}: {reason}."


def load_on_gpu(model: Model) -> Whisper:
    load_cublas()
    preprocessor = Preprocessor(model.weights.parent)
    ctranslate2 = CTranslate2Runner(model.weights.parent, preprocessor, "cuda")
    (whisper := Whisper(preprocessor, ctranslate2, lambda: ctranslate2)).warm_up()
    return whisper


def load(home: Home, config: Config, model: Model) -> tuple[Whisper, str | None]:
    """Returns a warm engine for the CPU, and a warning if it is slower than it might be."""
    folder, problem = model.weights.parent, prepare(home, config, model, log.info, anew=False)
    with model.loading():
        preprocessor = Preprocessor(folder)
    load_ctranslate2 = partial(CTranslate2Runner, folder, preprocessor)
    if not problem:
        try:
            runner = OnnxRunner(DerivedFiles.of(home, model.weights), preprocessor)
            (whisper := Whisper(preprocessor, runner, load_ctranslate2)).warm_up()
            return whisper, None
        except Exception as error:
            if is_out_of_memory(error):
                raise
            problem = f"{_SLOWER}: {one_line(error)}. Run `inglenook models pull stt`."
    with model.loading():
        ctranslate2 = load_ctranslate2()
        (whisper := Whisper(preprocessor, ctranslate2, lambda: ctranslate2)).warm_up()
    return whisper, problem
