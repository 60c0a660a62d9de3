"""The `backup` and `restore` commands."""

import shutil
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.supervisor.supervisord import Supervisord
from inglenook.backup import restore_backup, save_backup
from inglenook.cli import output


def backup(
    file: Annotated[
        Path, typer.Argument(help="A new file, or a folder.", show_default="this folder")
    ] = Path(),
    _: output.Json = False,
) -> None:
    """Save the settings, devices, timers, lists, memories and voices in one file."""
    now = datetime.now().astimezone()
    if file.is_dir():
        file /= f"inglenook-{now:%Y%m%d-%H%M%S}.zip"
    manifest = save_backup(Home.from_env(), file, now)
    said = f"Saved {file}. It holds the household's keys, so keep it private."
    output.result({"file": str(file), "files": len(manifest.files)}, said)


def restore(file: Path, _: output.Json = False) -> None:
    """Put a backup in place of what this home has, which is kept."""
    home = Home.from_env()
    if not file.is_file():
        raise UserError(f"There is no file {file}. Give one that `inglenook backup` made.")
    with Supervisord(home).lock_home():  # fails if it is running, and stops it from starting
        kept = restore_backup(home, file, datetime.now().astimezone())
        shutil.rmtree(home.runtime)  # its conversations belong to the replaced devices
    where = f" What it replaced is in {kept}." if kept else ""
    fields = {"file": str(file), "replaced": kept and str(kept)}
    output.result(fields, f"Restored {file}.{where} Start it with `inglenook up`.")
