"""Writing the derived files that are missing."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from common.models.derived import DerivedFiles, write_arrays
from common.storage.files import write_atomically
from services.tts_kokoro.calibration import calibration_file
from services.tts_kokoro.derive.calibrate import calibrate
from services.tts_kokoro.derive.published import Published
from services.tts_kokoro.derive.rebuild import Rebuild
from services.tts_kokoro.layout import NORMS
from services.tts_kokoro.reader import Reader


def install(parts: DerivedFiles, weights: Path, reader: Reader) -> None:
    if not parts.tables.exists():
        _split(Published(weights), parts)
    write_arrays(calibration_file(parts, reader.voice_file), asdict(calibrate(parts, reader)))


def _split(published: Published, parts: DerivedFiles) -> None:
    flow = Rebuild(published).flow
    write_atomically(parts.graph("windowed"), flow.graph.serialise())
    write_atomically(parts.graph("front"), published.front())
    write_atomically(parts.graph("spectrum"), published.spectrum())
    write_atomically(parts.graph("published"), published.vocoder())
    write_atomically(parts.graph("measuring"), published.vocoder(with_statistics=True))
    matrices, biases = zip(*map(published.styling, NORMS), strict=True)
    tables = {
        "styling": np.concatenate([np.split(one, 2) for one in matrices], axis=1),
        "styling_bias": np.concatenate([np.split(one, 2) for one in biases], axis=1),
        "alpha": np.concatenate([published.alpha(norm) for norm in NORMS]),
    }
    write_arrays(parts.tables, tables | flow.first_state)
