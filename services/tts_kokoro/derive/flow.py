"""Building an ONNX graph that takes a signal a window at a time, with no seam between windows.

Whatever a window needs of the one before is an output `next.NAME`, to be fed back as `NAME`.
Signals are shaped [1, channels, 1, time], since ONNX Runtime is quickest in two dimensions.
"""

from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_OPSET, _IR_VERSION = 20, 9
_TIME = 3
_END = np.iinfo(np.int64).max


class Signal(NamedTuple):
    name: str
    channels: int
    lag: int = 0  # the columns at its end that wait for the next window


class Flow:
    def __init__(self) -> None:
        self.first_state: dict[str, NDArray[np.float32]] = {}
        self._graph = helper.make_graph([], "vocoder", [], [])

    def input(self, name: str, channels: int, columns: int | None = None) -> Signal:
        shape = [1, channels, 1, columns]
        self._graph.input.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
        return Signal(name, channels)

    def op(self, kind: str, x: Signal, *others: Signal | NDArray[Any], **settings: Any) -> Signal:
        names = [one.name if isinstance(one, Signal) else self._constant(one) for one in others]
        result = f"v{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, [x.name, *names], [result], **settings))
        return x._replace(name=result)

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

    def model(self, sound: Signal) -> onnx.ModelProto:
        self._graph.output.insert(0, self._output(sound, "waveform"))
        opsets = [helper.make_opsetid("", _OPSET)]
        return helper.make_model(self._graph, opset_imports=opsets, ir_version=_IR_VERSION)

    def _after_state(self, x: Signal, *, first: int, kept: int, fill: float) -> Signal:
        name = f"state{len(self.first_state)}"
        self.first_state[name] = np.full((1, x.channels, 1, first), fill, np.float32)
        joined = self.op("Concat", self.input(name, x.channels), x, axis=_TIME)
        self._graph.output.append(self._output(self.cut(joined, -kept), f"next.{name}"))
        return joined

    def _output(self, x: Signal, name: str) -> onnx.ValueInfoProto:
        self._graph.node.append(helper.make_node("Identity", [x.name], [name]))
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name
