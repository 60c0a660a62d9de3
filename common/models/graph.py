"""A helper for building ONNX graphs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_OPSETS = {"": 20, "com.microsoft": 1}
_IR_VERSION = 9

Operand = str | NDArray[Any]  # a value's name, or a constant


class Graph:
    """An ONNX graph that is built one operation at a time."""

    def __init__(self) -> None:
        self._graph = helper.make_graph([], "derived", [], [])

    def input(self, name: str, shape: Sequence[int | None]) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def op(self, kind: str, *operands: Operand, **settings: Any) -> str:
        return self.ops(kind, 1, *operands, **settings)[0]

    def ops(self, kind: str, results: int, *operands: Operand, **settings: Any) -> list[str]:
        """Adds an operation, and returns its outputs' names. `kind` may start with a domain."""
        domain, _, name = kind.rpartition(".")
        inputs = [one if isinstance(one, str) else self._constant(one) for one in operands]
        outputs = [f"v{len(self._graph.node)}.{at}" for at in range(results)]
        self._graph.node.append(helper.make_node(name, inputs, outputs, domain=domain, **settings))
        return outputs

    def serialise(self) -> bytes:
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return bytes(model.SerializeToString())

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
        return name
