"""Writes the file for a bug report, with no logs, no text settings and nothing that was said."""

import getpass
import json
import platform
import re
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import psutil

from common.config.settings import Config
from common.runtime.process_record import ProcessRecord
from common.speech.voice_library import VoiceLibrary
from common.storage.home import Home
from inglenook.doctor.finding import Finding

_PUBLIC_KEYS = ("gpu", "engine", "profile", "chain", "services", "units", "pitch_method")
_RECORD_FIELDS = {"starts", "device", "error_time"}
_HIDDEN = "[hidden]"
# Matches addresses, and error text that came from a person, a server or a library.
_EXTERNAL_TEXT = re.compile(
    r"(?<=HTTP \d{3}: ).*|(?<=failed: ).*|(?<=crashed: ).*|(?<=cannot be ).*|\b\w+://\S+"
    r"|\b\d+\.\d+\.\d+\.\d+\b|\[[0-9a-f:]+:[0-9a-f]*\]",
    re.DOTALL,
)


def write_report(file: Path, home: Home, config: Config, findings: Sequence[Finding]) -> None:
    private = sorted(_private_words(home, config), key=len, reverse=True)
    words = re.compile("|".join(rf"(?<!\w){re.escape(one)}(?!\w)" for one in private), re.I)
    records = {name: ProcessRecord.read(home, name) for name in config.services}

    def scrubbed(finding: Finding) -> dict[str, object]:
        detail = words.sub(_HIDDEN, _EXTERNAL_TEXT.sub(_HIDDEN, finding.detail))
        return finding._asdict() | {"detail": detail}

    report = {
        "system": platform.platform(),
        "python": platform.python_version(),
        "cores": psutil.cpu_count(),
        "findings": [scrubbed(one) for one in findings],
        "settings": _settings(config),
        "services": {name: one.model_dump(include=_RECORD_FIELDS) for name, one in records.items()},
        "packages": sorted(f"{one.name}=={one.version}" for one in metadata.distributions()),
    }
    file.write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")


def _settings(config: Config) -> dict[str, object]:
    """Returns the settings that the owner has changed, with text values hidden."""
    shown: dict[str, object] = {}
    for section, values in config.model_dump(exclude_defaults=True).items():
        if section in ("mcp", "hosts"):
            shown[section] = len(values)
            continue
        for key, value in values.items():
            is_plain = isinstance(value, bool | int | float) or key in _PUBLIC_KEYS
            shown[f"{section}.{key}"] = value if is_plain else _HIDDEN
    return shown


def _private_words(home: Home, config: Config) -> set[str]:
    """Returns the names, paths and settings that must be hidden if a finding quotes them."""
    folders = (home.config_file.parent, home.data, home.logs, home.models, Path.home())
    found = [*map(str, folders), socket.gethostname(), *VoiceLibrary(home).names()]
    with suppress(OSError, KeyError):  # a container's user may have no name
        found.append(getpass.getuser())
    found += [*config.mcp, *config.hosts, *config.bridge.satellites]
    found += _texts(config.model_dump(exclude_defaults=True))
    return {one for one in found if len(one) > 2}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        for key, one in value.items():
            is_model_name = key == "model" and not str(one).startswith(("/", "~"))
            yield from () if key in _PUBLIC_KEYS or is_model_name else _texts(one)
    elif isinstance(value, Sequence):
        for one in value:
            yield from _texts(one)
