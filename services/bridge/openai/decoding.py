"""Decodes an uploaded recording a block at a time, without writing it to disk."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from typing import BinaryIO

import av

from common.audio import MIC_RATE, SAMPLE_BYTES
from common.network.openai_errors import ApiError

MAX_MINUTES = 30
_BLOCK = 4 * MIC_RATE * SAMPLE_BYTES
_RATES = range(4_000, 384_001)
# Only what OpenAI takes, so that FFmpeg opens no playlist, and decodes no picture.
_FFMPEG_WHITELISTS = {
    "protocol_whitelist": "none",
    "format_whitelist": "wav,mp3,mov,ogg,flac,matroska,aac,aiff,mpeg",
    "codec_whitelist": (
        "aac,alac,flac,libopus,mp2,mp2float,mp3,mp3float,opus,vorbis,pcm_alaw,pcm_mulaw,pcm_u8,"
        "pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_s32le,pcm_f32le,pcm_f64le"
    ),
}


async def decode(file: BinaryIO) -> AsyncGenerator[bytes]:
    """Yields PCM16 mono at `MIC_RATE`."""
    blocks, has_sound = _blocks(file), False
    try:
        while block := await asyncio.to_thread(next, blocks, b""):
            has_sound = True
            yield block
    except (av.FFmpegError, ValueError, OSError):
        has_sound = False
    if not has_sound:
        message = "The file is damaged, or has no sound. Send WAV, MP3, M4A, FLAC, Ogg or WebM."
        raise ApiError(400, message, "invalid_audio", "file")


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    with av.open(file, "r", options=_FFMPEG_WHITELISTS, metadata_errors="replace") as container:
        if not container.streams.audio:
            return
        _check_length((container.duration or 0) / av.time_base)
        resampler, block, seconds = av.AudioResampler("s16", "mono", MIC_RATE), b"", 0.0
        for frame in container.decode(audio=0):
            if frame.sample_rate not in _RATES:
                raise ValueError("a few samples would become hours")
            _check_length(seconds := seconds + frame.samples / frame.sample_rate)
            block += b"".join(one.to_ndarray().tobytes() for one in resampler.resample(frame))
            if len(block) >= _BLOCK:
                yield block
                block = b""
        yield block + b"".join(one.to_ndarray().tobytes() for one in resampler.resample(None))


def _check_length(seconds: float) -> None:
    if seconds > 60 * MAX_MINUTES:
        message = f"A recording lasts at most {MAX_MINUTES} minutes. Split it."
        raise ApiError(400, message, "audio_too_long", "file")
