"""Caches the files that a service makes once from its model, so as to run it faster."""

import hashlib
import io
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock

from common.storage.files import write_atomically
from common.storage.home import Home

_VERSION = 2  # of what is derived, and how


@dataclass(frozen=True)
class DerivedFiles:
    """The folder of files that were derived from one version of a model's weights."""

    folder: Path

    @classmethod
    def of(cls, home: Home, weights: Path) -> Self:
        return cls(home.models / "derived" / _digest(str(weights)) / stamp(weights))

    def graph(self, name: str) -> Path:
        return self.folder / f"{name}.onnx"

    @property
    def tables(self) -> Path:
        """The file of arrays. It is written last, so a folder with it has every graph."""
        return self.folder / "tables.npz"

    def ensure(self, wanted: Path, make: Callable[[], None], *, anew: bool) -> str | None:
        """Calls `make` if `wanted` is missing. Returns the reason if it cannot be made.

        `make` raises `LookupError` or `ValueError` for a model of another layout, which is noted
        so that it is not tried at every start.
        """
        unsupported = self.folder / "misfit.txt"
        try:
            if anew or not (wanted.exists() or unsupported.exists()):
                self._make(wanted, make, unsupported, anew)
            return unsupported.read_text(encoding="utf-8") if unsupported.exists() else None
        except Exception as error:  # the model itself may still serve, or else will name the fault
            return f"its files could not be prepared ({' '.join(str(error).split())})"

    def _make(self, wanted: Path, make: Callable[[], None], unsupported: Path, anew: bool) -> None:
        model_folder = self.folder.parent
        model_folder.mkdir(parents=True, exist_ok=True)
        with FileLock(model_folder.with_suffix(".lock")):  # homes may share one cache
            if anew or not self.folder.exists():
                shutil.rmtree(model_folder)  # any other folder in it is from earlier weights
                self.folder.mkdir(parents=True)
            try:
                if not wanted.exists():
                    make()
            except (LookupError, ValueError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                write_atomically(unsupported, f"the model is not laid out as expected ({cause})")
            finally:
                if not self.tables.exists():  # they are of no use, and the disk may be full
                    for graph in self.folder.glob("*.onnx"):
                        graph.unlink()


def write_arrays(file: Path, arrays: Mapping[str, Any]) -> None:
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    write_atomically(file, packed.getvalue())


def stamp(file: Path) -> str:
    """Returns a fingerprint that changes whenever the file does."""
    status = file.stat()
    return _digest(_VERSION, status.st_size, status.st_mtime_ns)


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]
