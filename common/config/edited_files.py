"""Reads and writes the text files that the family edits by hand, in any editor."""

import codecs
import re
from pathlib import Path

from common.runtime.errors import UserError
from common.storage.files import write_atomically

RICH_TEXT = r"{\rtf"

_NO_BREAK_SPACES = re.compile("[\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]")
_LINE_ENDING = re.compile(rb"\r\n?|\n")
_NOT_UTF_8 = (
    "is not UTF-8 text. Save it again as UTF-8: in Notepad, that is Save as, with the type "
    '"All files" and the encoding "UTF-8".'
)


def read_edited(file: Path, most_characters: int = -1) -> str:
    """Returns the text with plain spaces and line endings, or "" if the file is missing."""
    try:
        _check_name(file)
        with file.open(encoding="utf-8-sig") as stream:
            text = stream.read(most_characters)
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise UserError(f"{file} {_NOT_UTF_8}") from None
    except OSError as error:
        raise UserError(f"Cannot read {file} ({error.strerror}).") from None
    if "\0" in text:
        raise UserError(f"{file} {_NOT_UTF_8}")
    if text.startswith(RICH_TEXT):
        raise UserError(
            f"{file} is rich text. Save it again as plain text: in TextEdit, that is Format, "
            "Make Plain Text."
        )
    return _NO_BREAK_SPACES.sub(" ", text)


def write_edited(file: Path, text: str) -> None:
    """Writes the text, keeping the file's mode, byte-order mark, line ending and symlink."""
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    before, mode = (file.read_bytes(), file.stat().st_mode) if file.exists() else (b"", 0o600)
    mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
    ending = found[0] if (found := _LINE_ENDING.search(before)) else b"\n"
    write_atomically(file, mark + _LINE_ENDING.sub(ending, text.encode()), mode, durable=True)


def _check_name(file: Path) -> None:
    """Raises if an editor saved it under another extension, which Windows and macOS hide."""
    stem, suffix = re.escape(file.stem), re.escape(file.suffix)
    lookalike = re.compile(rf"(?i){stem}({suffix})?({suffix}|\.txt|\.rtfd?|\.docx?)")
    for other in sorted(file.parent.iterdir()):
        if other.name == file.name or not lookalike.fullmatch(other.name) or not other.exists():
            continue
        if not file.exists() or other.stat().st_mtime > file.stat().st_mtime:
            raise UserError(
                f"{other} is not read, since its name is not exactly {file.name}. Windows and "
                "macOS may hide the last extension. Rename it, as plain text, or remove it."
            )
