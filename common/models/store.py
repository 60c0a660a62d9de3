"""Finds and verifies the models on this machine. Nothing here touches the network."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from common.config.settings import Config
from common.models.catalogue import Candidate, candidates, catalogue
from common.models.layouts import with_files
from common.runtime.errors import UserError
from common.storage.home import Home

MANIFEST = "manifest.json"
_REPAIR = "Run `inglenook models pull` to fetch it again."


class StoredFile(BaseModel):
    """The size and checksum of one of a model's files."""

    size: int
    sha256: str


class ModelManifest(BaseModel):
    """The list of a model's files. It is written last, so it marks a complete install."""

    weights: str
    files: dict[str, StoredFile]


@dataclass(frozen=True)
class Model:
    """A model that is on this machine."""

    candidate: Candidate
    folder: Path
    weights: Path

    @property
    def name(self) -> str:
        return self.candidate.name

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Turns whatever an engine raises for a bad file into advice."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            own = f"Replace it, or change {self.candidate.role}.model."
            fix = own if self.candidate.local else _REPAIR
            cause = " ".join(str(error).split())
            raise UserError(f"Could not load {self.weights} ({cause}). {fix}") from error


class ModelDamaged(UserError):
    """Raised when a model's files do not match its manifest."""


def cache_folder(home: Home, candidate: Candidate) -> Path:
    name = re.sub(r"[^\w.-]+", "--", candidate.name)
    if candidate.local:
        # A conversion is of the files as they were: changed ones get a folder of their own.
        stamps = [(one.name, one.stat().st_mtime_ns) for one in sorted(candidate.local.iterdir())]
        name = f"local-{hashlib.sha256(repr((name, stamps)).encode()).hexdigest()[:16]}"
    return home.models / candidate.role / name


def refusal_file(home: Home, candidate: Candidate) -> Path:
    """The file that records that the source refused a model, so `up` does not ask again."""
    folder = cache_folder(home, candidate)
    return folder.with_name(f"{folder.name}.refused")


def inspect_local(candidate: Candidate, path: Path) -> tuple[Candidate, Path]:
    """Works out the files of the owner's own model, and the folder that they are under."""
    if path.is_dir():
        listing = [str(file.relative_to(path)) for file in path.rglob("*") if file.is_file()]
        return with_files(candidate, listing), path
    folder = path.parent
    others = [file.name for file in folder.iterdir() if file.suffix != path.suffix]
    return with_files(candidate.model_copy(update={"local": folder}), [path.name, *others]), folder


def find(home: Home, candidate: Candidate, *, thorough: bool = False) -> Model | None:
    """The candidate, if it is here. Sizes are always checked, and checksums if `thorough`."""
    if candidate.local:
        candidate, folder = inspect_local(candidate, candidate.local)
        if not candidate.convert:
            return Model(candidate, folder, folder / candidate.files[0])
    folder = cache_folder(home, candidate)
    try:
        manifest = ModelManifest.model_validate_json((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise ModelDamaged(f"The model file {folder / MANIFEST} is damaged. {_REPAIR}") from None
    for name, stored in manifest.files.items():
        if fault := _fault(folder / name, stored, thorough):
            raise ModelDamaged(f"The model file {folder / name} is {fault}. {_REPAIR}")
    return Model(candidate, folder, folder / manifest.weights)


def best_installed(role: str, home: Home, config: Config) -> Model | None:
    """If none that suits the machine is here, any other of the catalogue's serves."""
    others = [] if getattr(config, role).model else catalogue()[role]
    found = (find(home, candidate) for candidate in [*candidates(role, home, config), *others])
    return next((model for model in found if model), None)


def require(role: str, home: Home, config: Config) -> Model:
    if model := best_installed(role, home, config):
        return model
    raise UserError(
        f"There is no {role} model in {home.models}. "
        f"Run `inglenook models pull {role}`, or set {role}.model to a folder."
    )


def describe(file: Path) -> StoredFile:
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return StoredFile(size=file.stat().st_size, sha256=digest)


def _fault(file: Path, stored: StoredFile, thorough: bool) -> str | None:
    if not file.is_file():
        return "missing"
    size = file.stat().st_size
    if size < stored.size:
        return f"truncated: it has {size:,} of its {stored.size:,} bytes"
    if size > stored.size or (thorough and describe(file) != stored):
        return "damaged"
    return None
