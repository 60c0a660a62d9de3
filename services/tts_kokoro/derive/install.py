"""Writes whichever of Kokoro's derived files are missing."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from common.models.derived import DerivedFiles, write_arrays
from common.storage.files import write_atomically
from services.tts_kokoro.calibration import calibration_file
from services.tts_kokoro.derive.calibrate import calibrate
from services.tts_kokoro.derive.original_model import OriginalModel
from services.tts_kokoro.derive.vocoder_graph import VocoderBuilder
from services.tts_kokoro.phonemiser import Phonemiser
from services.tts_kokoro.vocoder_layout import NORMS


def install(derived: DerivedFiles, weights: Path, phonemiser: Phonemiser) -> None:
    if not derived.tables.exists():
        _split(OriginalModel(weights), derived)
    calibration = calibrate(derived, phonemiser)
    write_arrays(calibration_file(derived, phonemiser.voice_file), asdict(calibration))


def _split(original: OriginalModel, derived: DerivedFiles) -> None:
    stream = VocoderBuilder(original).stream
    write_atomically(derived.graph("windowed"), stream.graph.serialise())
    write_atomically(derived.graph("front"), original.acoustic_model())
    write_atomically(derived.graph("spectrum"), original.spectrum())
    write_atomically(derived.graph("published"), original.vocoder())
    write_atomically(derived.graph("measuring"), original.vocoder(with_statistics=True))
    matrices, biases = zip(*map(original.styling, NORMS), strict=True)
    tables = {
        "styling": np.concatenate([np.split(one, 2) for one in matrices], axis=1),
        "styling_bias": np.concatenate([np.split(one, 2) for one in biases], axis=1),
        "alpha": np.concatenate([original.alpha(norm) for norm in NORMS]),
    }
    write_arrays(derived.tables, tables | stream.first_state)
