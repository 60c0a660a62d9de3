"""Arguments that several commands share, and their validation."""

import os
from pathlib import Path
from typing import Annotated

import typer

from common.config.reader import load_config
from common.config.settings import Config
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.supervisor.supervisord import Supervisord

Text = Annotated[str | None, typer.Argument(metavar="[TEXT]", show_default=False)]
Lines = Annotated[Path | None, typer.Option(help="A UTF-8 file with one input a line.")]
Out = Annotated[Path | None, typer.Option(help="Save the sound as a WAV.")]
Voice = Annotated[
    str, typer.Option(help="A name from `voice list`.", show_default="the household's")
]


def load_home() -> tuple[Home, Config]:
    """Returns the home that the environment names, and its settings."""
    home = Home.from_env()
    return home, load_config(home.config_file)


def running_home() -> Home:
    home = Home.from_env()
    Supervisord(home).require_running()
    return home


def checked_text(text: str, limit: int, where: str = "The text") -> str:
    text = text.strip()
    if not text:
        raise UserError(f"{where} is empty. Give some words.")
    if len(text) > limit:
        raise UserError(f"{where} has {len(text):,} characters. Shorten it to {limit:,}.")
    # Python keeps bytes that are not UTF-8 as surrogates, and UTF-16 reads as text with NULs.
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text):
        raise UserError(f"{where} is not UTF-8 text. Save or type it again as UTF-8.")
    return text


def read_texts(text: str | None, lines: Path | None, limit: int) -> list[str]:
    """Returns TEXT, or each non-blank line of `--lines`, after validating them all."""
    if text is not None and lines is None:
        return [checked_text(text, limit)]
    if text is not None or lines is None:
        raise UserError("Give either TEXT or --lines FILE.")
    content = lines.read_text(encoding="utf-8-sig", errors="surrogateescape")
    found = [
        checked_text(line, limit, f"Line {number} of {lines}")
        for number, line in enumerate(content.split("\n"), start=1)
        if line.strip()
    ]
    if not found:
        raise UserError(f"{lines} is empty. Write one input a line.")
    return found


def check_out(out: Path | None, source: Path | None = None) -> None:
    """Checks that `--out` can be written, before any work is done."""
    if out is None:
        return
    if out.is_dir() or not out.parent.is_dir():
        raise UserError(f"Cannot write {out}. Give --out a file in a folder that exists.")
    if not os.access(out if out.exists() else out.parent, os.W_OK):
        raise UserError(f"Cannot write {out} (permission denied). Give --out another file.")
    if source and source.exists() and out.exists() and out.samefile(source):
        raise UserError(f"--out would overwrite the input, {source}. Give it another file.")
