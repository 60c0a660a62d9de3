"""Rebuilds the original vocoder, from its weights, as a graph that streams.

The original normalises each layer over the whole sentence. Here each norm is a scale and a shift
that the caller gives, and the residual blocks' convolutions are products in eight bits.
"""

from functools import reduce

import numpy as np

from services.tts_kokoro import vocoder_layout as layout
from services.tts_kokoro.derive.original_model import OriginalModel, Weights
from services.tts_kokoro.derive.streaming_graph import Signal, StreamingGraph

_FEATURE_CHANNELS = 512
_BINS = 11  # of the short Fourier transforms at each end, as magnitudes and then phases
# With larger weights, a processor that has AVX2 and no VNNI overflows as it adds two products.
_LARGEST_WEIGHT = 63


class VocoderBuilder:
    """Builds the streaming vocoder's graph, layer by layer, in `stream`."""

    def __init__(self, original: OriginalModel) -> None:
        self._original = original
        self.stream = stream = StreamingGraph()
        features = stream.input("features", _FEATURE_CHANNELS)
        source, context = stream.input("source", 2 * _BINS), layout.SOURCE_CONTEXT
        coarse = self._stage(
            layout.STAGES[0],
            self._upsample("ups.0", features),
            self._conv(source, *original.conv("noise_convs.0"), strides=[1, 2 * context]),
        )
        # The original pads one column at the start of this stage, so the source is one ahead.
        level_source = stream.cut(source, context + 1, 1 - context)
        fine = self._stage(
            layout.STAGES[1],
            self._upsample("ups.1", stream.with_context(coarse, 1, 1)),
            self._conv(level_source, *original.conv("noise_convs.1")),
        )
        kernel, bias = original.conv("conv_post")
        reach = kernel.shape[-1] // 2
        active = stream.with_context(stream.op("LeakyRelu", fine, alpha=0.01), reach, reach)
        spectrum = self._conv(active, kernel, bias)
        stream.graph.output("waveform", self._waveform(spectrum).name)

    def _stage(self, stage: layout.Stage, x: Signal, source: Signal) -> Signal:
        stream = self.stream
        x = stream.add(stream.as_rows(x), self._block(stage.source_block, stream.as_rows(source)))
        total = reduce(stream.add, [self._block(name, x) for name in stage.blocks])
        return stream.as_columns(stream.op("Div", total, np.array(len(stage.blocks), np.float32)))

    def _block(self, name: str, x: Signal) -> Signal:
        for depth, dilation in enumerate(layout.DILATIONS):
            inner = self._layer(name, depth, 1, x, dilation)
            x = self.stream.add(x, self._layer(name, depth, 2, inner, 1))
        return x

    def _layer(self, block: str, depth: int, half: int, x: Signal, dilation: int) -> Signal:
        """The activation y + sin²(ay)/a equals (u - sin u + 1 - π/2)/2a, where u is 2ay + π/2.

        The caller's scale and shift give u.
        """
        stream = self.stream
        norm = next(one for one in layout.NORMS if one[:3] == (block, depth, half))
        scale, shift = (
            x._replace(name=stream.graph.input(f"{kind}.{norm.name}", [norm.channels]))
            for kind in ("scale", "shift")
        )
        u = stream.op("Add", stream.op("Mul", x, scale), shift)
        less_sine = stream.op("Sub", u, stream.op("Sin", u))
        bent = stream.op("Add", less_sine, np.array(1 - np.pi / 2, "f"))
        active = stream.op("Mul", bent, 1 / (2 * self._original.alpha(norm)))
        kernel, bias = self._original.conv(f"{block}/convs{half}.{depth}")
        return self._quantised_conv(active, kernel, bias, dilation)

    def _quantised_conv(self, x: Signal, kernel: Weights, bias: Weights, dilation: int) -> Signal:
        """Each row is laid beside its neighbours, and one product convolves them all."""
        graph, taps = self.stream.graph, np.arange(kernel.shape[-1]) * dilation
        padded = self.stream.with_context(x, taps[-1] // 2, taps[-1] // 2)
        levels, step, zero = graph.ops("DynamicQuantizeLinear", 3, padded.name)
        length = graph.op("Squeeze", graph.op("Shape", levels, end=1))
        rows = graph.op("Range", np.array(0), graph.op("Sub", length, taps[-1]), np.array(1))
        neighbours = graph.op("Add", graph.op("Unsqueeze", rows, np.array([1])), taps)
        wide = graph.op("Flatten", graph.op("Gather", levels, neighbours))
        matrix = kernel.transpose(2, 1, 0).reshape(-1, len(kernel))
        steps = np.abs(matrix).max(axis=0) / np.float32(_LARGEST_WEIGHT)
        operands = np.rint(matrix / steps).astype(np.int8), step, steps, zero, "", bias
        product = graph.op("com.microsoft.MatMulIntegerToFloat", wide, *operands)
        return padded._replace(name=product)

    def _conv(self, x: Signal, kernel: Weights, bias: Weights, **settings: list[int]) -> Signal:
        result = self.stream.op("Conv", x, kernel[:, :, None], bias, **settings)
        return result._replace(channels=len(kernel))

    def _upsample(self, name: str, x: Signal) -> Signal:
        """`x` has one column of context on each side."""
        kernel, bias = self._original.conv(name, "ConvTranspose")
        stride = kernel.shape[-1] // 2
        active = self.stream.op("LeakyRelu", x, alpha=0.1)
        settings = {"strides": [1, stride], "pads": [0, 3 * stride // 2] * 2}
        result = self.stream.op("ConvTranspose", active, kernel[:, :, None], bias, **settings)
        return Signal(result.name, len(bias), x.lag * stride)

    def _waveform(self, spectrum: Signal) -> Signal:
        stream = self.stream
        size = stream.op("Exp", stream.cut(spectrum, 0, _BINS, axis=1))
        phase = stream.op("Sin", stream.cut(spectrum, _BINS, axis=1))
        parts = [stream.op("Mul", size, stream.op(kind, phase)) for kind in ("Cos", "Sin")]
        frames = stream.with_context(stream.op("Concat", *parts, axis=1), 2, 1)
        (basis,) = self._original.conv("istft/stft", "ConvTranspose")
        settings = {"strides": [1, layout.HOP], "pads": [0, (layout.OVERLAP - 1) * layout.HOP] * 2}
        kernel = basis[:, :, None] * np.float32(layout.OVERLAP)
        return stream.op("ConvTranspose", frames, kernel, **settings)
