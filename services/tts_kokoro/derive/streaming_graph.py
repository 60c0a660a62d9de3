"""Builds an ONNX graph that takes a signal a window at a time, with no seam between windows.

Whatever a window needs of the one before is an output `next.NAME`, to be fed back as `NAME`.
A signal is shaped [1, channels, 1, time] for a convolution, which ONNX Runtime does quickest in two
dimensions, or [time, channels] for a matrix product.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.models.graph import Graph

_END = np.iinfo(np.int64).max


class Signal(NamedTuple):
    """A value in the graph that runs along time."""

    name: str
    channels: int
    lag: int = 0  # the columns at its end that wait for the next window
    time_axis: int = 3

    def shape(self, columns: int | None) -> list[Any]:
        return [1, self.channels, 1, columns] if self.time_axis else [columns, self.channels]


class StreamingGraph:
    """A graph whose operations carry their context over from one window to the next."""

    def __init__(self) -> None:
        self.graph = Graph()
        self.first_state: dict[str, NDArray[np.float32]] = {}

    def input(self, name: str, channels: int) -> Signal:
        signal = Signal(name, channels)
        self.graph.input(name, signal.shape(None))
        return signal

    def op(self, kind: str, x: Signal, *others: Signal | NDArray[Any], **settings: Any) -> Signal:
        operands = [one.name if isinstance(one, Signal) else one for one in others]
        return x._replace(name=self.graph.op(kind, x.name, *operands, **settings))

    def cut(self, x: Signal, start: int, end: int = _END, *, axis: int | None = None) -> Signal:
        bounds = start, end, x.time_axis if axis is None else axis
        return self.op("Slice", x, *(np.array([one], np.int64) for one in bounds))

    def as_rows(self, x: Signal) -> Signal:
        """Transposes a signal to have one row for each moment."""
        flat = self.op("Reshape", x, np.array([x.channels, -1]))
        return self.op("Transpose", flat)._replace(time_axis=0)

    def as_columns(self, x: Signal) -> Signal:
        turned = self.op("Transpose", x)._replace(time_axis=3)
        return self.op("Reshape", turned, np.array(turned.shape(-1)))

    def add(self, a: Signal, b: Signal) -> Signal:
        """Adds two signals, delaying the one that is ahead."""
        ahead, behind = sorted((a, b), key=lambda signal: signal.lag)
        if wait := behind.lag - ahead.lag:
            ahead = self.cut(self._after_state(ahead, first=0, kept=wait), 0, -wait)
        return self.op("Add", behind, ahead)

    def with_context(self, x: Signal, before: int, after: int) -> Signal:
        """Pads `x` from the last window, for an operation that reads to each side."""
        joined = self._after_state(x, first=before, kept=before + after)
        return joined._replace(lag=x.lag + after)

    def _after_state(self, x: Signal, *, first: int, kept: int) -> Signal:
        name = f"state{len(self.first_state)}"
        self.first_state[name] = np.zeros(x.shape(first), np.float32)
        state = x._replace(name=self.graph.input(name, x.shape(None)), lag=0)
        joined = self.op("Concat", state, x, axis=x.time_axis)
        self.graph.output(f"next.{name}", self.cut(joined, -kept).name)
        return joined
