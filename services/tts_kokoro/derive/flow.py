"""Building an ONNX graph that takes a signal a window at a time, with no seam between windows.

Whatever a window needs of the one before is an output `next.NAME`, to be fed back as `NAME`.
Signals are shaped [1, channels, 1, time], since ONNX Runtime is quickest in two dimensions.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.models.graph import Graph

_TIME = 3
_END = np.iinfo(np.int64).max


class Signal(NamedTuple):
    name: str
    channels: int
    lag: int = 0  # the columns at its end that wait for the next window


class Flow:
    def __init__(self) -> None:
        self.graph = Graph()
        self.first_state: dict[str, NDArray[np.float32]] = {}

    def input(self, name: str, channels: int, columns: int | None = None) -> Signal:
        return Signal(self.graph.input(name, [1, channels, 1, columns]), channels)

    def op(self, kind: str, x: Signal, *others: Signal | NDArray[Any], **settings: Any) -> Signal:
        operands = [one.name if isinstance(one, Signal) else one for one in others]
        return x._replace(name=self.graph.op(kind, x.name, *operands, **settings))

    def cut(self, x: Signal, start: int, end: int = _END, *, axis: int = _TIME) -> Signal:
        return self.op("Slice", x, *(np.array([one], np.int64) for one in (start, end, axis)))

    def add(self, a: Signal, b: Signal) -> Signal:
        """The one that is ahead waits for the other."""
        ahead, behind = sorted((a, b), key=lambda signal: signal.lag)
        if wait := behind.lag - ahead.lag:
            ahead = self.cut(self._after_state(ahead, first=0, kept=wait, fill=0), 0, -wait)
        return self.op("Add", behind, ahead)

    def with_context(self, x: Signal, before: int, after: int, fill: float = 0) -> Signal:
        """For an operation that reads that far to each side, and gives back that much less."""
        joined = self._after_state(x, first=before, kept=before + after, fill=fill)
        return joined._replace(lag=x.lag + after)

    def _after_state(self, x: Signal, *, first: int, kept: int, fill: float) -> Signal:
        name = f"state{len(self.first_state)}"
        self.first_state[name] = np.full((1, x.channels, 1, first), fill, np.float32)
        joined = self.op("Concat", self.input(name, x.channels), x, axis=_TIME)
        self.graph.output(f"next.{name}", self.cut(joined, -kept).name)
        return joined
