"""Builds ONNX graphs for Whisper's encoder and one step of its decoder, in eight bits."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from onnx import TensorProto

from common.models.derived import DerivedFiles, write_arrays
from common.models.graph import Graph
from common.storage.files import write_atomically
from services.stt.derive.weights import CTranslate2Weights
from services.stt.onnx_runner import embeddings_file

_ATTENTION = "com.microsoft.MultiHeadAttention"
_BLOCK = 128


class _TransformerGraph(ABC):
    def __init__(self, weights: CTranslate2Weights, side: str) -> None:
        self.graph = Graph()
        self._weights = weights
        self._heads = int(weights[f"{side}/num_heads"])
        self._width = len(weights[f"{side}/layer_norm/gamma"])
        self._bias = self.graph.input("bias", [1, 1, None, None])  # added to each frame's score

    @abstractmethod
    def _product(self, x: str, matrix: str) -> str: ...

    def _linear(self, x: str, name: str) -> str:
        product = self._product(x, f"{name}/weight")
        return self.graph.op("Add", product, self._weights[f"{name}/bias"])

    def _norm(self, x: str, name: str) -> str:
        gamma, beta = (self._weights[f"{name}/layer_norm/{part}"] for part in ("gamma", "beta"))
        return self.graph.op("LayerNormalization", x, gamma, beta)

    def _split(self, x: str, count: int) -> list[str]:
        return self.graph.ops("Split", count, x, axis=-1, num_outputs=count)

    def _query_key_value(self, x: str, layer: str) -> list[str]:
        name = f"{layer}/self_attention"
        return self._split(self._linear(self._norm(x, name), f"{name}/linear_0"), 3)

    def _attend(self, query: str, pair: list[str]) -> str:
        return self.graph.op(_ATTENTION, query, *pair, "", "", self._bias, num_heads=self._heads)

    def _add_residual(self, x: str, inner: str, name: str) -> str:
        return self.graph.op("Add", x, self._linear(inner, name))

    def _feed_forward(self, x: str, layer: str) -> str:
        wide = self._linear(self._norm(x, f"{layer}/ffn"), f"{layer}/ffn/linear_0")
        return self._add_residual(x, self.graph.op("Gelu", wide), f"{layer}/ffn/linear_1")


class EncoderGraph(_TransformerGraph):
    """The encoder, from `features` at `places` to each decoder layer's keys and values."""

    def __init__(self, weights: CTranslate2Weights) -> None:
        super().__init__(weights, "encoder")
        graph = self.graph
        x = self._embed(graph.input("features", [1, None, None]))
        for layer in weights.layers("encoder"):
            query, *pair = self._query_key_value(x, layer)
            x = self._add_residual(x, self._attend(query, pair), f"{layer}/self_attention/linear_1")
            x = self._feed_forward(x, layer)
        x = self._norm(x, "encoder")
        by_head = np.array([1, -1, self._heads, self._width // self._heads])
        for at, layer in enumerate(weights.layers("decoder")):
            pair = self._split(self._linear(x, f"{layer}/attention/linear_1"), 2)
            for kind, flat in zip(("key", "value"), pair, strict=True):
                heads = graph.op("Transpose", graph.op("Reshape", flat, by_head), perm=[0, 2, 1, 3])
                graph.output(f"sound.{kind}{at}", heads)

    def _embed(self, x: str) -> str:
        graph, weights = self.graph, self._weights
        for name, stride in (("encoder/conv1", 1), ("encoder/conv2", 2)):
            kernel, bias = weights[f"{name}/weight"], weights[f"{name}/bias"]
            x = graph.op("Gelu", graph.op("Conv", x, kernel, bias, pads=[1, 1], strides=[stride]))
        x = graph.op("Transpose", x, perm=[0, 2, 1])
        places = graph.op("Cast", graph.input("places", [None]), to=TensorProto.INT64)
        encodings = weights["encoder/position_encodings/encodings"]
        return graph.op("Add", x, graph.op("Gather", encodings, places))

    def _product(self, x: str, matrix: str) -> str:
        """Each frame is scaled by itself, or a few loud ones would take all of the eight bits."""
        graph, (values, steps) = self.graph, self._weights.quantised(matrix)
        peak = graph.op("ReduceMax", graph.op("Abs", x), np.array([-1]))
        level = graph.op("Div", x, peak)
        product = graph.op("com.microsoft.DynamicQuantizeMatMul", level, values.T, steps)
        return graph.op("Mul", product, peak)


class DecoderGraph(_TransformerGraph):
    """The decoder, from `embedded` tokens to `logits`. Feed `next.NAME` back as `NAME`."""

    def __init__(self, weights: CTranslate2Weights) -> None:
        super().__init__(weights, "decoder")
        x = self.graph.input("embedded", [1, None, self._width])
        for at, layer in enumerate(weights.layers("decoder")):
            mixed = self._self_attention(x, layer, at)
            x = self._add_residual(x, mixed, f"{layer}/self_attention/linear_1")
            mixed = self._cross_attention(x, layer, at)
            x = self._add_residual(x, mixed, f"{layer}/attention/linear_2")
            x = self._feed_forward(x, layer)
        logits = self._product(self._norm(x, "decoder"), "decoder/projection/weight")
        self.graph.output("logits", logits)

    def _self_attention(self, x: str, layer: str, at: int) -> str:
        earlier, unused = self._pair("words", at), [""] * 3
        operands = [*self._query_key_value(x, layer), *unused, *earlier]
        mixed, *kept = self.graph.ops(
            _ATTENTION, 3, *operands, num_heads=self._heads, unidirectional=1
        )
        for name, value in zip(earlier, kept, strict=True):
            self.graph.output(f"next.{name}", value)
        return mixed

    def _cross_attention(self, x: str, layer: str, at: int) -> str:
        query = self._linear(self._norm(x, f"{layer}/attention"), f"{layer}/attention/linear_0")
        return self._attend(query, self._pair("sound", at))

    def _pair(self, source: str, at: int) -> list[str]:
        shape = [1, self._heads, None, self._width // self._heads]
        return [self.graph.input(f"{source}.{kind}{at}", shape) for kind in ("key", "value")]

    def _product(self, x: str, matrix: str) -> str:
        """For one token, this is as quick as the encoder's way, and more exact."""
        values, steps = self._weights.quantised(matrix)
        rows, columns = values.shape
        blocks = (values.view(np.uint8) ^ 0x80).reshape(rows, -1, _BLOCK)
        settings = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        scales = np.repeat(steps, columns // _BLOCK)
        return self.graph.op("com.microsoft.MatMulNBits", x, blocks, scales, **settings)


def install(derived: DerivedFiles, file: Path) -> None:
    """Writes both graphs, and the tables that the decoder's input is made from."""
    weights = CTranslate2Weights(file)
    write_atomically(derived.graph("encoder"), EncoderGraph(weights).graph.serialise())
    write_atomically(derived.graph("decoder"), DecoderGraph(weights).graph.serialise())
    embeddings, steps = weights.quantised("decoder/embeddings/weight")
    write_atomically(embeddings_file(derived), embeddings.tobytes())
    places = weights["decoder/position_encodings/encodings"]
    write_arrays(derived.tables, {"steps": steps, "places": places})
