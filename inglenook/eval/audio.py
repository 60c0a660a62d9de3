"""Reads recordings for an evaluation, and encodes audio for its report."""

import tempfile
from pathlib import Path

import soundfile

from common.audio import MIC_RATE, from_pcm, resample, to_pcm
from common.protocol import MAX_UTTERANCE_S
from inglenook.voices.decoding import decode


def read_clip(file: Path) -> bytes:
    """Reads a recording as mono PCM16 at `MIC_RATE`."""
    samples, rate = decode(file, MAX_UTTERANCE_S, "Give each question a file of its own.")
    return to_pcm(resample(samples, rate, MIC_RATE))


def as_mp3(pcm: bytes, rate: int) -> bytes:
    # Not a BytesIO: soundfile writes to that through callbacks, which swallow a Ctrl+C.
    with tempfile.NamedTemporaryFile() as file:
        soundfile.write(file.name, from_pcm(pcm), rate, format="MP3", compression_level=0.6)
        return file.read()
