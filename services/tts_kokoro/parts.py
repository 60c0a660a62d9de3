"""Where the files that are derived from a published model are kept."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from common.home import Home

_VERSION = 1  # of what is derived, and how


@dataclass(frozen=True)
class Parts:
    folder: Path

    @classmethod
    def of(cls, home: Home, weights: Path) -> Self:
        """Weights that change get a new folder, beside the old one."""
        return cls(home.models / "derived" / _digest(str(weights)) / _stamp(weights))

    def graph(self, name: str) -> Path:
        return self.folder / f"{name}.onnx"

    @property
    def tables(self) -> Path:
        """Written last, so that a folder with this has every graph."""
        return self.folder / "tables.npz"

    @property
    def misfit(self) -> Path:
        """It exists, and says why, if the model cannot be split."""
        return self.folder / "misfit.txt"

    def calibration(self, voice_file: Path) -> Path:
        return self.folder / f"{voice_file.stem}-{_stamp(voice_file)}.npz"


def _stamp(file: Path) -> str:
    status = file.stat()
    return _digest(_VERSION, status.st_size, status.st_mtime_ns)


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]
