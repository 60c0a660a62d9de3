"""From a recording of any length to its words, a part at a time."""

from collections.abc import AsyncGenerator, AsyncIterable
from functools import partial
from typing import NamedTuple

import numpy as np

from common.audio import MIC_RATE, SAMPLE_BYTES, from_pcm
from common.messages import Priority
from common.messages.stt import Transcribe, Transcript
from services.bridge.house import House

_SECOND = MIC_RATE * SAMPLE_BYTES
# Whisper takes 30 s at most, and a part that has to give way is begun again.
_SHORTEST_PART, _LONGEST_PART = 12 * _SECOND, 24 * _SECOND
_PAUSE = MIC_RATE // 5


class Part(NamedTuple):
    start: float
    end: float
    text: str


async def transcribe(
    house: House, audio: AsyncIterable[bytes], priority: Priority
) -> AsyncGenerator[Part]:
    """`audio` is PCM16 at `MIC_RATE`. A part with no words has an empty `text`."""
    done = 0
    async for pcm in _parts(audio):
        heard = await house.ask(partial(Transcribe, pcm=pcm, priority=priority), Transcript)
        yield Part(done / _SECOND, (done + len(pcm)) / _SECOND, heard.text)
        done += len(pcm)


def joined(parts: list[Part]) -> str:
    return " ".join(part.text for part in parts if part.text)


async def _parts(audio: AsyncIterable[bytes]) -> AsyncGenerator[bytes]:
    waiting = bytearray()
    async for pcm in audio:
        waiting += pcm
        while len(waiting) > _LONGEST_PART:
            cut = _SHORTEST_PART + _quietest(bytes(waiting[_SHORTEST_PART:_LONGEST_PART]))
            yield bytes(waiting[:cut])
            del waiting[:cut]
    if waiting:
        yield bytes(waiting)


def _quietest(pcm: bytes) -> int:
    """The middle of the quietest moment, in bytes."""
    powers = np.square(from_pcm(pcm)).reshape(-1, _PAUSE // 2).mean(axis=1)
    return int(np.argmin(powers[:-1] + powers[1:]) + 1) * _PAUSE // 2 * SAMPLE_BYTES
