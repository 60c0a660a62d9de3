"""Streaming if the model allows it, and the published graph if not."""

import logging
import shutil
from collections.abc import Callable

from common.config import KokoroSection
from common.home import Home
from common.memory import is_out_of_memory
from common.models.store import Model
from common.speech.voices import Voice, warm_up
from services.tts_kokoro.engine import Kokoro
from services.tts_kokoro.parts import Parts
from services.tts_kokoro.reader import Reader
from services.tts_kokoro.streaming import StreamingKokoro

log = logging.getLogger(__name__)

_SLOWER = "Kokoro makes each piece whole before it is heard, which is slower"


def prepare(
    home: Home, section: KokoroSection, model: Model, note: Callable[[str], None], *, anew: bool
) -> str | None:
    """Derives what streaming needs for the chosen voice. Returns the reason, if it cannot."""
    if not section.stream:
        return None
    with model.loading():
        parts, reader = Parts.of(home, model.weights), Reader(model.folder, section.voice)
    if anew:
        shutil.rmtree(parts.folder, ignore_errors=True)
    if not (parts.misfit.exists() or parts.calibration(reader.voice_file).exists()):
        # Imported only when needed: a running voice has no use for the ONNX library's memory.
        from services.tts_kokoro.derive.install import install

        note(f"tts_kokoro: preparing {section.voice} for streaming, which is done once.")
        try:
            install(parts, model.weights, reader)
        except Exception as error:  # the published graph may still serve, or will name the fault
            return f"{_SLOWER}: it could not be prepared for streaming ({error})."
    if parts.misfit.exists():
        cause = parts.misfit.read_text(encoding="utf-8")
        return f"{_SLOWER}: {model.name} is not laid out as the published model is ({cause})."
    return None


def load(home: Home, section: KokoroSection, model: Model) -> tuple[Voice, str | None]:
    """A warm voice, and what the owner should know if it does not stream as it was asked to."""
    problem = prepare(home, section, model, log.info, anew=False)
    voice: Voice
    if section.stream and not problem:
        try:
            parts = Parts.of(home, model.weights)
            warm_up(voice := StreamingKokoro(parts, Reader(model.folder, section.voice)))
            return voice, None
        except Exception as error:
            if is_out_of_memory(error):
                raise
            cause = " ".join(str(error).split())
            problem = f"{_SLOWER}: {cause}. Run `inglenook models pull tts_kokoro`."
    with model.loading():
        warm_up(voice := Kokoro(model.weights, model.folder, section.voice))
    return voice, problem
