"""`persona.txt`: the assistant's name and character, in the family's own words."""

import re
from dataclasses import dataclass
from pathlib import Path

from common.errors import UserError
from common.files import write_atomically

MAX_PERSONA = 2_000
_MOST_BYTES = 64 * 1024
_RICH_TEXT = r"{\rtf"

_NAME = re.compile(
    r"(?i:\bname ?[:=] ?)[\"“]?([^\n.,;\"”]{1,40})"
    r"|\b(?i:your name is|you are called|you are|you['’]re) ([A-Z][\w'’-]*(?: [A-Z][\w'’-]*){0,2})"
)


@dataclass(frozen=True)
class Persona:
    name: str = "Inglenook"
    character: str = "You are Inglenook, a warm and friendly voice assistant in a family's home."


def load_persona(file: Path) -> Persona:
    return _parse(read_persona(file), str(file))


def save_persona(file: Path, text: str) -> None:
    _parse(text, "The persona")
    if len(text.encode()) > _MOST_BYTES or not _is_plain(text) or text.startswith(_RICH_TEXT):
        raise UserError("The persona must be plain text. Remove any strange characters.")
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file.resolve(), text, durable=True)


def renamed(text: str, typed: str) -> str:
    """The persona `text`, with another name in place of the one that it gives."""
    name = " ".join(typed.split())
    if not re.fullmatch(r"[^\W_][\w'’ -]{0,39}", name):
        raise UserError(
            "Give the assistant a name of up to 40 letters, digits, spaces and hyphens."
        )
    if old := _name_in(text):
        text = re.sub(rf"(?<!\w){re.escape(old)}(?!\w)", name, text)
    text = text if _name_in(text) == name else f"Name: {name}\n{text}"
    _parse(text, "The persona")
    return text


def _name_in(text: str) -> str | None:
    found = _NAME.search(text)
    return (found[1] or found[2]).strip() if found else None


def _parse(written: str, what: str) -> Persona:
    text = "\n".join(filter(None, (" ".join(line.split()) for line in written.splitlines())))
    if len(text) > MAX_PERSONA:
        raise UserError(f"{what} is too long. Shorten it to {MAX_PERSONA:,} characters.")
    if not text:
        return Persona()
    name = _name_in(text) or Persona.name
    return Persona(name, f"You are {name}, a voice assistant in a family's home.\n{text}")


def read_persona(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(_MOST_BYTES)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise UserError(f"Cannot read {file} ({error.strerror}).") from None
    if not _is_plain(text):
        raise UserError(f"{file} is not UTF-8 text. Save it again as UTF-8.")
    if text.startswith(_RICH_TEXT):
        raise UserError(f"{file} is rich text. Save it again as plain text.")
    return text


def _is_plain(text: str) -> bool:
    return "\0" not in text and "\N{REPLACEMENT CHARACTER}" not in text
