"""Writes an evaluation's scores and report to a folder."""

import json
import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from common.runtime.errors import UserError
from common.storage.files import write_atomically


def choose_output_folder(out: Path | None, kind: str) -> Path:
    """Checks that the folder is empty and can be written, without creating it."""
    folder = out or Path(f"{kind}-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UserError(f"{folder} exists already. Give --out a new folder, or an empty one.")
    nearest = next(one for one in (folder, *folder.absolute().parents) if one.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise UserError(f"Cannot write in {nearest}. Give --out another folder.")
    return folder


def write_results(folder: Path, figures: Mapping[str, object], page: str) -> dict[str, object]:
    """Returns the figures, with the report's path added."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(folder / "scores.json", json.dumps(figures, indent=1))
    write_atomically(report := folder / "report.html", page.encode(errors="replace"))
    return {**figures, "report": str(report)}
