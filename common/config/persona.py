"""Reads and writes `persona.txt`: the assistant's name and character, in the family's words."""

import re
from dataclasses import dataclass
from pathlib import Path

from common.config.edited_files import RICH_TEXT, read_edited, write_edited
from common.runtime.errors import UserError

MAX_PERSONA = 2_000
_MOST_CHARACTERS = 64 * 1024  # with any blank space

_QUOTES = "\"“”'‘’"
_NAME = re.compile(
    rf"(?i:\bname *[:=] *)[{_QUOTES}]?((?:(?! -+ |--)[^\n.,;\"“”–—]){{1,40}})"
    rf"|\b(?i:your name is|you are called|you are|you['’]re) [{_QUOTES}]?"
    r"([A-Z][\w'’-]*(?: [A-Z][\w'’-]*){0,2})"
)


@dataclass(frozen=True)
class Persona:
    """The assistant's name, and the description of it that the language model is given."""

    name: str = "Inglenook"
    character: str = "You are Inglenook, a warm and friendly voice assistant in a family's home."


def load_persona(file: Path) -> Persona:
    return _parse(read_persona(file), str(file))


def save_persona(file: Path, text: str) -> None:
    _parse(text, "The persona")
    if len(text) > _MOST_CHARACTERS or re.search("[\0\ufffd]", text) or text.startswith(RICH_TEXT):
        raise UserError("The persona must be plain text. Remove any strange characters.")
    write_edited(file, text)


def renamed(text: str, typed: str) -> str:
    """Returns the persona `text` with the assistant's name changed to `typed`."""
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
    return (found[1] or found[2]).strip().rstrip(_QUOTES) if found else None


def _parse(written: str, what: str) -> Persona:
    text = "\n".join(filter(None, (" ".join(line.split()) for line in written.splitlines())))
    if len(text) > MAX_PERSONA:
        raise UserError(f"{what} is too long. Shorten it to {MAX_PERSONA:,} characters.")
    if not text:
        return Persona()
    name = _name_in(text) or Persona.name
    return Persona(name, f"You are {name}, a voice assistant in a family's home.\n{text}")


def read_persona(file: Path) -> str:
    return read_edited(file, _MOST_CHARACTERS)
