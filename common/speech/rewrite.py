"""A piece as it is shown, and as it is given to a voice."""

import re
import unicodedata

_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_LINE_MARKER = re.compile(r"^\s*(?:#{1,6}|[-*•>])\s+")
_TIMES = re.compile(r"(?<=\d) ?\* ?(?=\d)")
_EMPHASIS = re.compile(r"[*`~]+|(?<!\w)_+|_+(?!\w)")
_CLOCK_TIME = re.compile(r"\b(\d{1,2}):([0-5]\d)\b(?: ?([AP])M\b)?")


def for_the_eye(piece: str) -> str:
    """The caption: as written, less its markup."""
    text = _LINK.sub(r"\1", _LINE_MARKER.sub("", piece))
    return " ".join(_EMPHASIS.sub("", _TIMES.sub(" × ", text)).split())


def for_the_ear(piece: str) -> str:
    """What a voice is given. It is empty if there is nothing to say."""
    text = _CLOCK_TIME.sub(_spoken_time, for_the_eye(piece)).replace("×", " times ")
    text = " ".join("".join(filter(_can_be_said, text)).split())
    return text if any(map(str.isalnum, text)) else ""


def _spoken_time(time: re.Match[str]) -> str:
    hour, minutes, half = time.groups()
    words = [hour]
    if minutes != "00":
        words.append(re.sub("^0", "oh ", minutes))
    elif not half:
        words.append("o'clock")
    if half:
        words.append(f"{half}-M")  # espeak-ng would read a bare AM as the verb
    return " ".join(words)


def _can_be_said(character: str) -> bool:
    """Not an emoji, whose name espeak-ng would read out, nor a control character."""
    return character == "°" or unicodedata.category(character) not in ("So", "Sk", "Cc", "Cf", "Cs")
