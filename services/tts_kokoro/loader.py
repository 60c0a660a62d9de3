"""Loads Kokoro on ONNX Runtime: streaming if the model allows it, and the original if not."""

import logging
from collections.abc import Callable

from common.config.settings import Config
from common.models.derived import DerivedFiles
from common.models.store import Model
from common.runtime.errors import one_line
from common.runtime.memory import is_out_of_memory
from common.speech.voices import Voice, warm_up
from common.storage.home import Home
from services.tts_kokoro.calibration import calibration_file
from services.tts_kokoro.engine import Kokoro
from services.tts_kokoro.phonemiser import Phonemiser
from services.tts_kokoro.streaming import StreamingKokoro

log = logging.getLogger(__name__)

_SLOWER = "Kokoro does not stream, so answers start later"


def prepare(
    home: Home,
    config: Config,
    model: Model,
    note: Callable[[str], None],
    *,
    anew: bool,
    voice: str = "",
) -> str | None:
    """Derives what streaming needs for one voice. If it cannot, the result says so."""
    section = config.tts_kokoro
    voice = voice or section.voice
    if not section.stream:
        return None
    with model.loading():
        derived, phonemiser = DerivedFiles.of(home, model.weights), Phonemiser(model.folder, voice)

    def make() -> None:
        # Imported only when needed: a running voice has no use for the ONNX library's memory.
        from services.tts_kokoro.derive.install import install

        note(f"tts_kokoro: preparing {voice} for streaming, which is done once.")
        install(derived, model.weights, phonemiser)

    reason = derived.ensure(calibration_file(derived, phonemiser.voice_file), make, anew=anew)
    return reason and f"{_SLOWER}: {reason}."


def load(home: Home, config: Config, model: Model) -> tuple[Voice, str | None]:
    """Returns a warm voice, and a warning if it does not stream as it was asked to."""
    section, problem = config.tts_kokoro, prepare(home, config, model, log.info, anew=False)
    voice: Voice
    if section.stream and not problem:
        try:
            derived = DerivedFiles.of(home, model.weights)
            warm_up(voice := StreamingKokoro(derived, Phonemiser(model.folder, section.voice)))
            return voice, None
        except Exception as error:
            if is_out_of_memory(error):
                raise
            problem = f"{_SLOWER}: {one_line(error)}. Run `inglenook models pull tts_kokoro`."
    with model.loading():
        warm_up(voice := Kokoro(model.weights, Phonemiser(model.folder, section.voice)))
    return voice, problem
