"""The `logs` command, which merges and follows the services' log files."""

import json
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from common.runtime.errors import UserError
from common.storage.home import Home
from inglenook.cli import output

_FOLLOW_S = 0.25
_MAIN_FIELDS = ("time", "service", "level", "message")

Entry = dict[str, Any]


def logs(
    service: Annotated[str | None, typer.Argument(help="Default: all of them.")] = None,
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many to show.")] = 50,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep showing new ones.")] = False,
    _: output.Json = False,
) -> None:
    """Show the latest log lines, oldest first."""
    folder = Home.from_env().logs
    files = {file.stem: file for file in sorted(folder.glob("*.log"))}
    if not files:
        raise UserError(f"There are no logs in {folder} yet. Start with `inglenook up`.")
    if service and service not in files:
        raise UserError(f"There is no log for {service}. Name one of: {', '.join(files)}.")
    names = [service] if service else [name for name in files if name != "supervisord"]
    tails = [_Tail(files[name]) for name in names]
    latest = [entry for tail in tails for entry in deque(tail.read(), lines)]
    for entry in deque(sorted(latest, key=lambda entry: entry["time"]), lines):
        _show(entry)
    while follow:
        time.sleep(_FOLLOW_S)
        for entry in (entry for tail in tails for entry in tail.read()):
            _show(entry)


class _Tail:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._offset = 0
        self._time = ""

    def read(self) -> Iterator[Entry]:
        """Yields the complete lines written since the last call."""
        with suppress(FileNotFoundError), self._file.open("rb") as stream:
            if self._file.stat().st_size < self._offset:  # it was rotated
                self._offset = 0
            stream.seek(self._offset)
            while (line := stream.readline()).endswith(b"\n"):
                self._offset += len(line)
                if text := line.decode(errors="replace").strip():
                    yield self._parse(text)

    def _parse(self, line: str) -> Entry:
        with suppress(ValueError):
            entry = json.loads(line)
            if isinstance(entry, dict) and all(isinstance(entry.get(k), str) for k in _MAIN_FIELDS):
                self._time = entry["time"]
                return entry
        # Native libraries and supervisord write plain text, which stays beside the line before it.
        return {"time": self._time, "service": self._file.stem, "level": "output", "message": line}


def _show(entry: Entry) -> None:
    details = [f"{key}={value}" for key, value in entry.items() if key not in _MAIN_FIELDS]
    output.result(entry, " ".join([*(entry[key] for key in _MAIN_FIELDS), *details]).strip())
