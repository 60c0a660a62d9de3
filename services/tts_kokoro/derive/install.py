"""Writing the derived files that are missing."""

import io
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from onnx import ModelProto

from common.files import write_atomically
from services.tts_kokoro.derive.calibrate import calibrate
from services.tts_kokoro.derive.published import Published
from services.tts_kokoro.derive.rebuild import Rebuild
from services.tts_kokoro.layout import NORMS
from services.tts_kokoro.parts import Parts
from services.tts_kokoro.reader import Reader


def install(parts: Parts, weights: Path, reader: Reader) -> None:
    """Afterwards there is the voice's calibration, or the reason that the model is a misfit."""
    family = parts.folder.parent
    family.mkdir(parents=True, exist_ok=True)
    with FileLock(family.with_suffix(".lock")):  # homes may share one cache
        if not parts.folder.exists():
            shutil.rmtree(family)  # all of it is from earlier weights
            parts.folder.mkdir(parents=True)
        try:
            if not parts.tables.exists():
                _split(Published(weights), parts)
            if not (file := parts.calibration(reader.voice_file)).exists():
                _write_arrays(file, asdict(calibrate(parts, reader)))
        except (LookupError, ValueError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            write_atomically(parts.misfit, cause)


def _split(published: Published, parts: Parts) -> None:
    def save(name: str, model: ModelProto) -> None:
        write_atomically(parts.graph(name), model.SerializeToString())

    rebuilt = Rebuild(published)
    save("windowed", rebuilt.model)
    save("front", published.front())
    save("spectrum", published.spectrum())
    save("published", published.vocoder())
    save("measuring", published.vocoder(with_statistics=True))
    matrices, biases = zip(*map(published.styling, NORMS), strict=True)
    tables = {
        "styling": np.concatenate([np.split(one, 2) for one in matrices], axis=1),
        "styling_bias": np.concatenate([np.split(one, 2) for one in biases], axis=1),
        "alpha": np.concatenate([published.alpha(norm) for norm in NORMS]),
    }
    _write_arrays(parts.tables, tables | rebuilt.flow.first_state)


def _write_arrays(file: Path, arrays: Mapping[str, Any]) -> None:
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    write_atomically(file, packed.getvalue())
