"""Transcribes a recording of any length, one segment at a time."""

from collections.abc import AsyncGenerator, AsyncIterable
from functools import partial
from typing import NamedTuple

import numpy as np

from common.audio import MIC_RATE, SAMPLE_BYTES, from_pcm
from common.messages import Priority
from common.messages.stt import Transcribe, Transcript
from services.bridge.context import BridgeContext

_BYTES_PER_S = MIC_RATE * SAMPLE_BYTES
# Whisper takes 30 s at most, and a segment that is preempted must start again.
_MIN_SEGMENT, _MAX_SEGMENT = 12 * _BYTES_PER_S, 24 * _BYTES_PER_S
_PAUSE = MIC_RATE // 5


class TranscriptSegment(NamedTuple):
    """The words in one stretch of a recording, with its times in seconds."""

    start: float
    end: float
    text: str


async def transcribe(
    bridge: BridgeContext, audio: AsyncIterable[bytes], priority: Priority
) -> AsyncGenerator[TranscriptSegment]:
    """Yields a segment for each stretch of `audio`, even silent ones. It is PCM16 at `MIC_RATE`."""
    done = 0
    async for pcm in _split_at_pauses(audio):
        heard = await bridge.call(partial(Transcribe, pcm=pcm, priority=priority), Transcript)
        yield TranscriptSegment(done / _BYTES_PER_S, (done + len(pcm)) / _BYTES_PER_S, heard.text)
        done += len(pcm)


def join_text(segments: list[TranscriptSegment]) -> str:
    return " ".join(segment.text for segment in segments if segment.text)


async def _split_at_pauses(audio: AsyncIterable[bytes]) -> AsyncGenerator[bytes]:
    buffer = bytearray()
    async for pcm in audio:
        buffer += pcm
        while len(buffer) > _MAX_SEGMENT:
            cut = _MIN_SEGMENT + _quietest(bytes(buffer[_MIN_SEGMENT:_MAX_SEGMENT]))
            yield bytes(buffer[:cut])
            del buffer[:cut]
    if buffer:
        yield bytes(buffer)


def _quietest(pcm: bytes) -> int:
    """Returns the byte offset of the quietest moment."""
    powers = np.square(from_pcm(pcm)).reshape(-1, _PAUSE // 2).mean(axis=1)
    return int(np.argmin(powers[:-1] + powers[1:]) + 1) * _PAUSE // 2 * SAMPLE_BYTES
