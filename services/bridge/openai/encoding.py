"""Encodes speech in the formats that OpenAI offers."""

import io
from typing import Literal

import av
import numpy as np

from common.audio import VOICE_RATE

Format = Literal["mp3", "opus", "aac", "flac", "wav", "pcm"]

# Each format's media type, and FFmpeg's names for its container and its codec.
_FORMATS: dict[Format, tuple[str, str, str]] = {
    "mp3": ("audio/mpeg", "mp3", "libmp3lame"),
    "opus": ("audio/ogg", "ogg", "libopus"),
    "aac": ("audio/aac", "adts", "aac"),
    "flac": ("audio/flac", "flac", "flac"),
    "wav": ("audio/wav", "wav", "pcm_s16le"),
    "pcm": ("audio/pcm", "s16le", "pcm_s16le"),
}
_BITS_A_SECOND = 64_000
_PAGE_MICROSECONDS = "100000"


class _UnseekableBuffer(io.BytesIO):
    """Makes FFmpeg write streaming headers, which give no length."""

    def seekable(self) -> bool:
        return False


class AudioEncoder:
    """Encodes PCM incrementally, returning the bytes as they become ready."""

    def __init__(self, kind: Format) -> None:
        self.media_type, container, codec = _FORMATS[kind]
        # libsndfile, which many programs use, cannot read a FLAC whose header has no length.
        self._is_streamed = kind != "flac"
        self._sink = _UnseekableBuffer() if self._is_streamed else io.BytesIO()
        options = {"flush_packets": "1", "fflags": "+bitexact"}
        options |= {"page_duration": _PAGE_MICROSECONDS} if kind == "opus" else {}
        self._container = av.open(self._sink, "w", container, container_options=options)
        stream = self._container.add_stream(codec, rate=VOICE_RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        self._stream, stream.bit_rate = stream, _BITS_A_SECOND
        self._samples = 0

    def feed(self, pcm: bytes) -> bytes:
        frame = av.AudioFrame.from_ndarray(np.frombuffer(pcm, np.int16)[None], "s16", "mono")
        frame.sample_rate, frame.pts = VOICE_RATE, self._samples
        self._samples += frame.samples
        self._container.mux(self._stream.encode(frame))
        return self._take() if self._is_streamed else b""

    def close(self) -> bytes:
        self._container.mux(self._stream.encode(None))
        self._container.close()
        return self._take()

    def _take(self) -> bytes:
        data = self._sink.getvalue()
        self._sink.seek(0)
        self._sink.truncate()
        return data
