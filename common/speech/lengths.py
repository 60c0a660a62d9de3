"""Estimates how long a piece takes to say, to catch a voice that has gone wrong."""

import re

from common.audio import SAMPLE_BYTES, VOICE_RATE

# In seconds. Kokoro and Piper take about 0.08 a letter; people take from 0.05 to 0.15.
_USUAL_LETTER, _FASTEST_LETTER, _SLOWEST_LETTER = 0.08, 0.03, 0.2
_LONGEST_PAUSE = 0.6  # at a mark, or between letters that are read out one by one
_LONGEST_SIGN = 2.0  # for a digit or a letter of another script, which may be read by its name
_LONGEST_EDGES = 1.5


def seconds_of(pcm: bytes) -> float:
    return len(pcm) / SAMPLE_BYTES / VOICE_RATE


def usual_s(text: str, speed: float) -> float:
    return _USUAL_LETTER * sum(map(str.isalnum, text)) / speed


def length_fault(text: str, speed: float, pcm: bytes) -> str | None:
    """What is wrong with this sound for `text`, in words that follow a service's name."""
    seconds = seconds_of(pcm.rstrip(b"\0"))  # less the pause that was put after it
    if not seconds:
        return "made no sound"
    letters = len(re.findall("[A-Za-z]", text))
    pauses = len(re.findall(r"[A-Z]|\b[a-z]\b|[,;:.!?…]+", text))
    signs = len(re.findall(r"[^\sA-Za-z,;:.!?…'’\"-]", text))
    # Doubled letters, as in "zzzzz", may take no time of their own.
    least = _FASTEST_LETTER * len(re.findall(r"([a-z])\1*", text.lower()))
    most = _SLOWEST_LETTER * letters + _LONGEST_PAUSE * pauses + _LONGEST_SIGN * signs
    if least / speed <= seconds <= most / speed + _LONGEST_EDGES:
        return None
    return f"made {seconds:.1f} s of sound for words that take about {usual_s(text, speed):.1f} s"
