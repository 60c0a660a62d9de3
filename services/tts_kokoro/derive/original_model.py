"""Extracts sub-graphs and weights from Kokoro's original ONNX file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnx.utils import Extractor

from services.tts_kokoro.vocoder_layout import NORMS, Norm

_SCOPE = "/decoder/decoder/generator/"
_WEIGHTS = "decoder.decoder.generator."

_FEATURES = "/decoder/decoder/decode.3/Div_4_output_0"
_SOURCE = f"{_SCOPE}Concat_3_output_0"
_EXCITATION = f"{_SCOPE}Reshape_3_output_0"
_ENERGY = "/decoder/decoder/Unsqueeze_1_output_0"

Weights = NDArray[np.float32]


class OriginalModel:
    """Kokoro's ONNX model as published. Another layout raises `LookupError` or `ValueError`."""

    def __init__(self, file: Path) -> None:
        self._model = onnx.load(file)
        graph = self._model.graph
        self._nodes = {node.name: node for node in graph.node}
        self._producers = {output: node for node in graph.node for output in node.output}
        self._consumers = {name: node for node in graph.node for name in node.input}
        self._weights = {tensor.name: tensor for tensor in graph.initializer}

    def acoustic_model(self) -> bytes:
        inputs = [value.name for value in self._model.graph.input]
        outputs = {"features": _FEATURES, "excitation": _EXCITATION, "energy": _ENERGY}
        return self._part({name: name for name in inputs}, outputs)

    def spectrum(self) -> bytes:
        """Extracts the source's STFT. It is not rebuilt, as its phases in silence must match."""
        return self._part({"excitation": _EXCITATION}, {"source": _SOURCE})

    def vocoder(self, *, with_statistics: bool = False) -> bytes:
        """Extracts the vocoder, which may also output each norm's mean, then each deviation."""
        outputs = {"waveform": self._model.graph.output[0].name}
        if with_statistics:
            scalings = [self._consumers[f"{_SCOPE}{_adain(n, '/')}/Add_1_output_0"] for n in NORMS]
            divisions = [self._producers[node.input[1]] for node in scalings]
            means = [self._producers[node.input[0]].input[1] for node in divisions]
            found = [*means, *(node.input[1] for node in divisions)]
            outputs |= {f"statistic{at}": name for at, name in enumerate(found)}
        inputs = {"features": _FEATURES, "excitation": _EXCITATION, "style": "style"}
        return self._part(inputs, outputs)

    def conv(self, name: str, kind: str = "Conv") -> Sequence[Weights]:
        """Its kernel, and its bias if it has one."""
        return [self._array(one) for one in self._nodes[f"{_SCOPE}{name}/{kind}"].input[1:]]

    def styling(self, norm: Norm) -> tuple[Weights, Weights]:
        """The matrix and bias that turn a style into this norm's scale and shift."""
        name = f"{_WEIGHTS}{_adain(norm, '.')}.fc"
        return self._array(f"{name}.weight"), self._array(f"{name}.bias")

    def alpha(self, norm: Norm) -> Weights:
        return self._array(f"{_WEIGHTS}{norm.block}.alpha{norm.half}.{norm.depth}").ravel()

    def _array(self, name: str) -> Weights:
        return numpy_helper.to_array(self._weights[name])

    def _part(self, inputs: dict[str, str], outputs: dict[str, str]) -> bytes:
        """Extracts a sub-graph. Each mapping is from our name to the original one."""
        part = Extractor(self._model).extract_model(
            list(inputs.values()), list(dict.fromkeys(outputs.values()))
        )
        graph = part.graph
        for value, name in zip(graph.input, inputs, strict=True):
            if value.name != name:
                graph.node.insert(0, helper.make_node("Identity", [name], [value.name]))
                value.name = name
        del graph.output[:]
        for name, original in outputs.items():
            if name != original:
                graph.node.append(helper.make_node("Identity", [original], [name]))
            graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
        part.ir_version = self._model.ir_version
        return bytes(part.SerializeToString())


def _adain(norm: Norm, separator: str) -> str:
    return f"{norm.block}{separator}adain{norm.half}.{norm.depth}"
