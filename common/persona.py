"""`persona.txt`: the assistant's name and character, in the family's own words."""

import re
from dataclasses import dataclass
from pathlib import Path

from common.errors import UserError

MAX_PERSONA = 2_000
_MOST_BYTES = 64 * 1024

_NAME = re.compile(
    r"(?i:\bname ?[:=] ?)[\"“]?([^\n.,;\"”]{1,40})"
    r"|\b(?i:your name is|you are called|you are|you['’]re) ([A-Z][\w'’-]*(?: [A-Z][\w'’-]*){0,2})"
)


@dataclass(frozen=True)
class Persona:
    name: str = "Inglenook"
    character: str = "You are Inglenook, a warm and friendly voice assistant in a family's home."


def load_persona(file: Path) -> Persona:
    lines = [" ".join(line.split()) for line in _read(file).splitlines()]
    text = "\n".join(filter(None, lines))
    if len(text) > MAX_PERSONA:
        raise UserError(f"{file} is too long. Shorten it to {MAX_PERSONA:,} characters.")
    if not text:
        return Persona()
    found = _NAME.search(text)
    name = (found[1] or found[2]).strip() if found else Persona.name
    return Persona(name, f"You are {name}, a voice assistant in a family's home.\n{text}")


def _read(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(_MOST_BYTES)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise UserError(f"Cannot read {file} ({error.strerror}).") from None
    if "\0" in text or "\N{REPLACEMENT CHARACTER}" in text:
        raise UserError(f"{file} is not UTF-8 text. Save it again as UTF-8.")
    if text.startswith(r"{\rtf"):
        raise UserError(f"{file} is rich text. Save it again as plain text.")
    return text
