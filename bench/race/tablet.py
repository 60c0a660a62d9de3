"""Times every system with the same client: a real-time microphone and speaker."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from common.audio import MIC_RATE, SAMPLE_BYTES, VOICE_RATE, from_pcm
from harness.speech import seconds_of

_AUDIBLE = 0.01  # of full scale
_FRAME_S = 0.02
_REPORT_S = 0.1
_PATIENCE_S = 120


class TurnTransport(Protocol):
    """How a turn's audio is carried to and from one system."""

    timings: dict[str, int]  # of the last turn's stages
    route: str | None

    async def begin(self) -> None: ...

    async def send(self, pcm: bytes) -> None: ...

    async def report(self, played: int) -> None: ...

    def answer(self) -> AsyncIterator[tuple[bytes, bool]]:
        """Its sound until it ends, and whether each part is only a filler."""


@dataclass
class AnswerTiming:
    """The wait for an answer, and its gaps, as a listener would hear them."""

    wait_s: float | None = None  # from the question's last sample to the answer's first audible one
    longest_gap_s: float = 0.0
    seconds: float = 0.0
    route: str | None = None
    timings: dict[str, int] = field(default_factory=dict)


class _Speaker:
    def __init__(self, asked_at: float) -> None:
        self.heard = AnswerTiming()
        self._asked_at = asked_at
        self._dry_at = 0.0
        self._received = 0

    @property
    def unplayed_s(self) -> float:
        return max(self._dry_at - time.monotonic(), 0)

    @property
    def played(self) -> int:
        return max(self._received - round(self.unplayed_s * VOICE_RATE), 0)

    def play(self, pcm: bytes, is_filler: bool) -> None:
        heard, samples = self.heard, from_pcm(pcm)
        start = max(time.monotonic(), self._dry_at)
        audible = np.flatnonzero(np.abs(samples) > _AUDIBLE)
        if heard.wait_s is not None:
            heard.longest_gap_s = max(heard.longest_gap_s, start - self._dry_at)
        elif len(audible) and not is_filler:
            heard.wait_s = start + int(audible[0]) / VOICE_RATE - self._asked_at
        self._dry_at = start + len(samples) / VOICE_RATE
        self._received += len(samples)
        heard.seconds = self._received / VOICE_RATE


async def ask(transport: TurnTransport, question: bytes, *, after_s: float = 0.0) -> AnswerTiming:
    """Returns once all of the answer has been played."""
    await asyncio.sleep(after_s)
    await transport.begin()
    began = time.monotonic()
    speaker = _Speaker(began + seconds_of(question))
    tasks = [
        asyncio.create_task(work)
        for work in (speak(transport, question, began), _report(transport, speaker))
    ]
    try:
        async with asyncio.timeout(_PATIENCE_S):
            async for pcm, is_filler in transport.answer():
                speaker.play(pcm, is_filler)
        await asyncio.sleep(speaker.unplayed_s + 2 * _REPORT_S)
    except TimeoutError:
        speaker.heard.wait_s = None
    finally:
        for task in tasks:
            task.cancel()
    speaker.heard.route, speaker.heard.timings = transport.route, transport.timings
    return speaker.heard


async def speak(transport: TurnTransport, question: bytes, began: float) -> None:
    """The question and then silence. A frame leaves once its last sample has been spoken."""
    size = round(_FRAME_S * MIC_RATE) * SAMPLE_BYTES
    for number in itertools.count():
        await asyncio.sleep(began + (number + 1) * _FRAME_S - time.monotonic())
        await transport.send(question[number * size : (number + 1) * size].ljust(size, b"\0"))


async def _report(transport: TurnTransport, speaker: _Speaker) -> None:
    while True:
        await asyncio.sleep(_REPORT_S)
        await transport.report(speaker.played)
