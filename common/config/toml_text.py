"""Turns `config.toml`, as an editor saved it, into strict TOML."""

import re
import unicodedata
from pathlib import Path

from common.config.edited_files import read_edited
from common.runtime.errors import UserError

_AFTER_A_STRING = r"(?=[ \t]*(?:[,=.#\]}]|$))"
_TOKEN = re.compile(
    "|".join(
        (
            r"""["“”](?P<windows_path>[A-Za-z]:\\\w[^"“”\n]*)["“”]""",
            r"\#.*",
            r'"""(?:\\(?s:.)|[^\\])*?"{3,5}',
            r"'''(?s:.*?)'{3,5}",
            r'"(?:\\.|[^"\\\n])*"',
            r"'[^'\n]*'",
            rf'["“”„](?P<curly>[^"\n]*?)["“”]{_AFTER_A_STRING}',
            rf"['‘’](?P<curly_single>[^'\n]*?)['‘’]{_AFTER_A_STRING}",
            r"(?P<stray>[^\x00-\x7f])",
        )
    ),
    re.MULTILINE,
)


def read_toml_text(file: Path) -> str:
    """Returns the text with curly quotes and Windows paths mended, except in comments."""
    text = read_edited(file)

    def straighten(token: re.Match[str]) -> str:
        match token.lastgroup:
            case "windows_path":  # whose \t and \n are no escapes
                return '"' + token["windows_path"].replace("\\", "\\\\") + '"'
            case "curly":
                return f'"{token["curly"]}"'
            case "curly_single":
                return f"'{token['curly_single']}'"
            case "stray":
                line = text.count("\n", 0, token.start()) + 1
                raise UserError(f"{file}, line {line}, {_explain_stray(token[0])}")
        return token[0]

    return _TOKEN.sub(straighten, text)


def _explain_stray(character: str) -> str:
    if character in "“”„‘’":
        return f'has a curly quote ({character}) with no partner. Put a straight " at each end.'
    if unicodedata.category(character) == "Pd":
        return f"has a long dash ({character}) outside quotes. Type a plain hyphen."
    if character.isalnum():
        return f'has {character} outside quotes. Put the name in quotes, as in "Zoë".'
    name = unicodedata.name(character, "a control character").lower()
    return f"has a character that TOML does not allow there ({name}). Type the line again."
