"""Rewrites a piece of a reply as a caption, and as plain words for a voice."""

import re
import unicodedata
from collections.abc import Mapping

from common.lang.en.verbalize import amounts, dates, names, numbers
from common.lang.en.verbalize.rule import any_of, rule

_GESTURES = (
    "smil|grin|laugh|giggl|chuckl|wink|nod|sigh|gasp|wav|hug|clap|whisper|shrug|blush|yawn|paus|"
    "beam|bounc|lean|clear|tilt|cough|danc|jump|think|look|tak|wiggl|twirl|cheer|adjust|rub"
)
_MARKUP = (
    rule(r"^\s*(?:(?:#{1,6}|[-*+•>])\s+)+|^\s*[-=_|: ]{3,}$", ""),
    rule(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1"),
    rule(r"</?[a-zA-Z][^<>]{0,80}>|\[\d{1,2}\]|\||\\[()\[\]]", " "),
    rule(r"(?<=[\d)])\*\*(?=\d)", "^"),
    rule(r"(?<=[\d)])(?: \* |\*)(?=[-\d(])", " × "),
    rule(rf"(?<![*\w])\*(?i:{_GESTURES})[a-z]?(?:e?s|ing)\b[^*]{{0,60}}\*(?!\*| [a-z])", ""),
    rule(r"~(?=\d)", "about "),
    rule(r"[*`~]+|(?<!\w)_+|(?<!_)_+(?!\w)", ""),
)
# These would be lost in Unicode's plain forms, where 1½ is 11/2 and 5² is 52.
_SPECIAL_DIGITS = (
    rule(r"(?<=\d)(?=[¼-¾⅐-⅞])", " "),
    rule(r"(?<!m)(?<!ft|mi)(?<![⁰¹²³⁴-⁹⁻])(?=[⁰¹²³⁴-⁹⁻])", "^"),
    rule("º", "°"),
)
_SPEECH_RULES = (
    rule("⁄", "/"),
    rule(r"(?<=\d)\^[-−]", "^minus "),
    rule(r"^(\d{1,2})[.)] ", r"\1, "),
    *names.REFERENCES,
    *numbers.TELEPHONES,
    *dates.RULES,
    *numbers.SIGNS,
    *amounts.RULES,
    *names.RULES,
    *numbers.RULES,
    rule("æ", "ae"),
    rule("Æ", "Ae"),
    rule(r"[/\\_#<>{}\[\]^¡¿]", " "),
)
_SPACE_BEFORE_A_MARK = re.compile(r" (?=[,.;:!?)])")


def to_caption(piece: str) -> str:
    """Returns the caption: the text as written, without its markup."""
    text = " ".join(piece.split())
    for strip in _MARKUP:
        text = strip(text)
    return " ".join(text.split())


def to_spoken(piece: str, pronunciations: Mapping[str, str] | None = None) -> str:
    """Returns what a voice is given: words with no digits, or "" if there is nothing to say."""
    text = _pronounce(unicodedata.normalize("NFC", to_caption(piece)), pronunciations or {})
    for protect in _SPECIAL_DIGITS:
        text = protect(text)
    text = "".join(map(_plain_digit, unicodedata.normalize("NFKC", text)))
    for rewrite in _SPEECH_RULES:
        text = rewrite(text)
    text = _SPACE_BEFORE_A_MARK.sub("", " ".join("".join(filter(_can_be_said, text)).split()))
    return text if any(map(str.isalnum, text)) else ""


def _pronounce(text: str, pronunciations: Mapping[str, str]) -> str:
    if not pronunciations:
        return text
    by_form = {_name_form(name): spoken for name, spoken in pronunciations.items()}
    return re.sub(
        rf"(?<!\w)(?:{any_of(by_form)})(?!\w)".replace("'", "['’]"),
        lambda found: by_form.get(_name_form(found[0]), found[0]),
        text,
        flags=re.IGNORECASE,
    )


def _name_form(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.lower().replace("’", "'").split()))


def _plain_digit(character: str) -> str:
    return str(unicodedata.digit(character)) if character.isdigit() else character


def _can_be_said(character: str) -> bool:
    """Not an emoji, whose name espeak-ng would read out, nor a control character."""
    return unicodedata.category(character) not in ("So", "Sk", "Cc", "Cf", "Cs", "Me") and (
        character != "\N{VARIATION SELECTOR-16}"
    )
