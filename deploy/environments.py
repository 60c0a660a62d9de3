"""Builds the separate virtual environment of a service that needs torch."""

import importlib.metadata
import shutil
import subprocess
import sys
from pathlib import Path

from packaging.requirements import Requirement

from common.config.types import ServiceSection
from common.registry import ENVIRONMENTS
from common.runtime.errors import UserError
from common.storage.home import APP, Home

_DISK_BYTES = 8e9
_IMPORT_TIMEOUT_S = 120
# What every worker imports. The rest of the default install could conflict with torch's packages.
_WORKER_PACKAGES = (
    "filelock", "msgpack", "numpy", "platformdirs", "psutil", "pydantic", "pyzmq", "soundfile",
    "soxr", "tzdata", "tzlocal",
)  # fmt: skip


def folder_of(home: Home, extra: str) -> Path:
    return home.data / "environments" / extra


def python_of(home: Home, section: ServiceSection) -> Path:
    return home.resolve(section.python) if section.python else Path(sys.executable)


def requirements(extra: str) -> list[str]:
    """Reads the requirements from package metadata, so that `pyproject.toml` is the only list."""
    shared, found = (*_WORKER_PACKAGES, *ENVIRONMENTS[extra].packages), []
    for one in map(Requirement, importlib.metadata.requires(APP) or []):
        if one.marker.evaluate({"extra": extra}) if one.marker else one.name in shared:
            found.append(f"{one.name}{one.specifier}")
    return found


def build(home: Home, extra: str) -> Path:
    """Creates, repairs or upgrades the environment, and returns the path of its Python."""
    folder = folder_of(home, extra)
    python = folder / "bin" / "python"
    home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.logs.mkdir(mode=0o700, parents=True, exist_ok=True)
    log = home.logs / f"install-{extra}.txt"
    log.write_bytes(b"")
    if not _succeeds([python, "-m", "pip", "--version"], log):
        if (free := shutil.disk_usage(home.data).free) < _DISK_BYTES:
            raise UserError(
                f"The {extra} environment needs {_DISK_BYTES / 1e9:.0f} GB, and {home.data} has "
                f"{free / 1e9:.1f} GB free. Make room, and run the command again."
            )
        _run([sys.executable, "-m", "venv", "--clear", folder], log)
    _run([python, "-m", "pip", "install", "--no-input", *requirements(extra)], log)
    # Linked, and not copied, so that the service is upgraded whenever Inglenook is.
    (site,) = folder.glob("lib/python*/site-packages")
    for package in ("common", "services"):
        (link := site / package).unlink(missing_ok=True)
        link.symlink_to(Path(__file__).resolve().parents[1] / package)
    _run([python, "-P", "-c", f"import {', '.join(ENVIRONMENTS[extra].imports)}"], log)
    return python


def can_run_services(python: Path) -> bool:
    command = [str(python), "-P", "-c", "import common.runtime.extras"]
    try:
        subprocess.run(command, capture_output=True, timeout=_IMPORT_TIMEOUT_S, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return True


def _succeeds(command: list[str | Path], log: Path) -> bool:
    with log.open("ab") as out:
        try:
            return subprocess.run(command, stdout=out, stderr=out, check=False).returncode == 0
        except OSError as error:
            out.write(f"{error}\n".encode())
            return False


def _run(command: list[str | Path], log: Path) -> None:
    if not _succeeds(command, log):
        *_, last = ["", *log.read_text(encoding="utf-8", errors="replace").strip().splitlines()]
        raise UserError(
            f"The install failed ({last.strip()}). {log} has the whole of it. "
            "Put that right and run the command again: it carries on from where it stopped."
        )
