"""Reads and writes the audio files that commands take and produce."""

from pathlib import Path

import numpy as np
import soundfile

from common.audio import MIC_RATE, VOICE_RATE, resample, to_pcm
from common.runtime.errors import UserError


def read_speech(file: Path, max_seconds: int, new_rate: int = MIC_RATE) -> bytes:
    """Reads a recording of any rate, depth and channel count as mono PCM16."""
    try:
        with file.open("rb") as stream, soundfile.SoundFile(stream) as sound:
            rate = sound.samplerate
            if sound.frames > max_seconds * rate:
                raise UserError(
                    f"{file} is {sound.frames / rate:,.1f} s long, and the limit is "
                    f"{max_seconds} s. Cut it shorter."
                )
            channels = sound.read(sound.frames, dtype="float32", always_2d=True)
    except OSError as error:
        raise UserError(f"Could not read {file} ({error.strerror}). Check the path.") from None
    except soundfile.LibsndfileError as error:
        if not file.stat().st_size:
            raise UserError(f"{file} is empty. Record it again.") from None
        cause = error.error_string.rstrip(".")
        raise UserError(f"{file} is not audio ({cause}). Save it as a WAV.") from None
    if not len(channels):
        raise UserError(f"{file} is empty: it has a header and no sound. Record it again.")
    samples = np.nan_to_num(channels, posinf=0, neginf=0).mean(axis=1)
    samples /= max(1.0, np.abs(samples).max())  # a float file may go past full scale
    return to_pcm(resample(samples, rate, new_rate))


def write_speech(file: Path, pcm: bytes) -> None:
    with file.open("wb") as stream:
        soundfile.write(stream, np.frombuffer(pcm, "<i2"), VOICE_RATE, format="WAV")
