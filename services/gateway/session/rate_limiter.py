"""How fast one socket is read, so that a flood on it costs no one else."""

import asyncio
import time
from collections.abc import Callable

from common.protocol import MAX_UTTERANCE_S

# The longest question may be sent at once, and sent again after a fault.
_BURST_AUDIO_S = 2 * MAX_UTTERANCE_S + 5
_AUDIO_S_PER_S = 1.1  # what a microphone makes, with room for a fast clock
_BURST_FRAMES = 10_000
_FRAMES_PER_S = 500
_WAIT_S = 0.05


class _TokenBucket:
    def __init__(self, burst: float, per_s: float) -> None:
        self._burst, self._per_s = burst, per_s
        self._left, self._at = burst, time.monotonic()

    def spend(self, amount: float) -> None:
        now = time.monotonic()
        refilled = min(self._left + (now - self._at) * self._per_s, self._burst)
        # The debt is bounded, since a flood while no one else is there has harmed no one.
        self._left, self._at = max(refilled - amount, -MAX_UTTERANCE_S), now

    @property
    def is_spent(self) -> bool:
        self.spend(0)
        return self._left < 0

    async def wait(self, matters: Callable[[], bool] = lambda: True) -> None:
        while self.is_spent and matters():  # noqa: ASYNC110 - it refills with time alone
            await asyncio.sleep(_WAIT_S)


class RateLimiter:
    """A socket's two token buckets: seconds of audio, and frames."""

    def __init__(self) -> None:
        self.audio = _TokenBucket(_BURST_AUDIO_S, _AUDIO_S_PER_S)
        self.frames = _TokenBucket(_BURST_FRAMES, _FRAMES_PER_S)
