"""Decodes a recording in any format that a phone or an editor saves."""

from collections.abc import Callable
from pathlib import Path

import av
import numpy as np

from common.audio import Samples
from common.runtime.errors import UserError

_MAX_S = 30 * 60
_MAX_RATE = 48_000
_FORMATS = "Give a WAV, MP3, M4A or FLAC."


def decode(
    file: Path, max_s: int = _MAX_S, if_longer: str = "Ten seconds of it is enough."
) -> tuple[Samples, int]:
    """Returns the loudest channel and its rate. Mixing could cancel the voice or hide clipping."""

    def check_length(seconds: float) -> None:
        if seconds > max_s:
            limit = f"{max_s // 60} minutes" if max_s > 60 else f"{max_s} s"
            raise UserError(f"{file} is over {limit} long. {if_longer}")

    try:
        if not file.stat().st_size:
            raise UserError(f"{file} is empty. Record it again.")
        # Opened here, so that FFmpeg cannot treat the name as a URL, or follow a playlist.
        with (
            file.open("rb") as stream,
            av.open(stream, "r", options={"protocol_whitelist": "none"}) as container,
        ):
            if not container.streams.audio:
                raise UserError(f"{file} has no sound in it. {_FORMATS}")
            check_length((container.duration or 0) / av.time_base)
            return _read(file, container, check_length)
    except av.FFmpegError:
        raise UserError(f"{file} is not audio, or is damaged. {_FORMATS}") from None
    except OSError as error:
        raise UserError(f"Could not read {file} ({error.strerror}). Check the path.") from None


def _read(
    file: Path, container: av.container.InputContainer, check_length: Callable[[float], None]
) -> tuple[Samples, int]:
    rate = min(container.streams.audio[0].rate or _MAX_RATE, _MAX_RATE)
    planar = av.AudioResampler("fltp", rate=rate)
    blocks, length = [], 0
    for frame in container.decode(audio=0):
        for converted in planar.resample(frame):
            blocks.append(np.nan_to_num(converted.to_ndarray(), posinf=0, neginf=0))
            length += converted.samples
        check_length(length / rate)
    if not length:
        raise UserError(f"{file} is empty: it has a header and no sound. Record it again.")
    loudest = np.argmax(sum(block.var(axis=1) for block in blocks))
    return np.concatenate([block[loudest] for block in blocks], dtype=np.float32), rate
