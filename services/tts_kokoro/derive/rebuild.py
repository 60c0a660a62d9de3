"""The published vocoder's weights, in a graph that streams.

The original normalises each layer over the whole sentence. Here each norm is a scale and a shift
that the caller gives, and all else is the same arithmetic.
"""

from functools import reduce

import numpy as np

from services.tts_kokoro.derive.flow import Flow, Signal
from services.tts_kokoro.derive.published import Published, Weights
from services.tts_kokoro.layout import DILATIONS, HOP, NORMS, OVERLAP, SOURCE_CONTEXT, STAGES, Stage

_FEATURE_CHANNELS = 512
_BINS = 11  # of the short Fourier transforms at each end, as magnitudes and then phases


class Rebuild:
    def __init__(self, published: Published) -> None:
        self._published = published
        self.flow = flow = Flow()
        features, source = (
            flow.input("features", _FEATURE_CHANNELS),
            flow.input("source", 2 * _BINS),
        )
        coarse = self._stage(
            STAGES[0],
            self._upsample("ups.0", features),
            self._conv(source, *published.conv("noise_convs.0"), strides=[1, 2 * SOURCE_CONTEXT]),
        )
        # The original pads one column at the start of this stage, so the source is one ahead.
        level_source = flow.cut(source, SOURCE_CONTEXT + 1, 1 - SOURCE_CONTEXT)
        fine = self._stage(
            STAGES[1],
            self._upsample("ups.1", flow.with_context(coarse, 1, 1)),
            self._conv(level_source, *published.conv("noise_convs.1")),
        )
        kernel, bias = published.conv("conv_post")
        spectrum = self._centred(flow.op("LeakyRelu", fine, alpha=0.01), kernel, bias)
        flow.graph.output("waveform", self._waveform(spectrum).name)

    def _stage(self, stage: Stage, x: Signal, source: Signal) -> Signal:
        x = self.flow.add(x, self._block(stage.source_block, source))
        total = reduce(self.flow.add, [self._block(name, x) for name in stage.blocks])
        return self.flow.op("Div", total, np.array(len(stage.blocks), np.float32))

    def _block(self, name: str, x: Signal) -> Signal:
        for depth, dilation in enumerate(DILATIONS):
            inner = self._layer(name, depth, 1, x, dilation)
            x = self.flow.add(x, self._layer(name, depth, 2, inner, 1))
        return x

    def _layer(self, block: str, depth: int, half: int, x: Signal, dilation: int) -> Signal:
        """The activation y + sin²(ay)/a equals (v - cos v + 1)/2a, where v is 2ay.

        The caller's scale and shift give v, and the convolution takes over the rest.
        """
        flow, norm = self.flow, next(one for one in NORMS if one[:3] == (block, depth, half))
        scaled = flow.op("Mul", x, flow.input(f"scale.{norm.name}", norm.channels, 1))
        v = flow.op("Add", scaled, flow.input(f"shift.{norm.name}", norm.channels, 1))
        kernel, bias = self._published.conv(f"{block}/convs{half}.{depth}")
        kernel = kernel / (2 * self._published.alpha(norm))[:, None]
        bias = (bias + kernel.sum(axis=(1, 2), dtype=np.float64)).astype(np.float32)
        return self._centred(flow.op("Sub", v, flow.op("Cos", v)), kernel, bias, dilation, fill=-1)

    def _centred(
        self, x: Signal, kernel: Weights, bias: Weights, dilation: int = 1, fill: float = 0
    ) -> Signal:
        reach = kernel.shape[-1] // 2 * dilation
        padded = self.flow.with_context(x, reach, reach, fill)
        return self._conv(padded, kernel, bias, dilations=[1, dilation])

    def _conv(self, x: Signal, kernel: Weights, bias: Weights, **settings: list[int]) -> Signal:
        result = self.flow.op("Conv", x, kernel[:, :, None], bias, **settings)
        return result._replace(channels=len(kernel))

    def _upsample(self, name: str, x: Signal) -> Signal:
        """`x` has one column of context on each side."""
        kernel, bias = self._published.conv(name, "ConvTranspose")
        stride = kernel.shape[-1] // 2
        active = self.flow.op("LeakyRelu", x, alpha=0.1)
        settings = {"strides": [1, stride], "pads": [0, 3 * stride // 2] * 2}
        result = self.flow.op("ConvTranspose", active, kernel[:, :, None], bias, **settings)
        return Signal(result.name, len(bias), x.lag * stride)

    def _waveform(self, spectrum: Signal) -> Signal:
        flow = self.flow
        size = flow.op("Exp", flow.cut(spectrum, 0, _BINS, axis=1))
        phase = flow.op("Sin", flow.cut(spectrum, _BINS, axis=1))
        parts = [flow.op("Mul", size, flow.op(kind, phase)) for kind in ("Cos", "Sin")]
        frames = flow.with_context(flow.op("Concat", *parts, axis=1), 2, 1)
        (basis,) = self._published.conv("istft/stft", "ConvTranspose")
        settings = {"strides": [1, HOP], "pads": [0, (OVERLAP - 1) * HOP] * 2}
        return flow.op("ConvTranspose", frames, basis[:, :, None] * np.float32(OVERLAP), **settings)
