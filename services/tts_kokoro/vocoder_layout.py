"""The shape of Kokoro's vocoder, as far as streaming depends on it."""

from typing import NamedTuple

FRAME = 300  # samples of sound for each column of features
HOP, OVERLAP = 5, 4  # of the short Fourier transforms at each end
STYLE_HALF = 128  # the vocoder reads only the first half of a style

# The columns on each side of a window that its first convolutions read.
FEATURE_CONTEXT = 1
SOURCE_CONTEXT = 3

# The frames by which the sound lags behind the features, rounded up.
REACH = 11

DILATIONS = (1, 3, 5)


class Stage(NamedTuple):
    """One upsampling stage of the vocoder, and the names of its residual blocks."""

    channels: int
    source_block: str
    blocks: tuple[str, ...]


class Norm(NamedTuple):
    """One normalisation over time. An activation and a convolution follow each."""

    block: str
    depth: int
    half: int
    channels: int

    @property
    def name(self) -> str:
        return f"{self.block}.{self.depth}.{self.half}"


STAGES = (
    Stage(256, "noise_res.0", ("resblocks.0", "resblocks.1", "resblocks.2")),
    Stage(128, "noise_res.1", ("resblocks.3", "resblocks.4", "resblocks.5")),
)
NORMS = [
    Norm(block, depth, half, stage.channels)
    for stage in STAGES
    for block in (stage.source_block, *stage.blocks)
    for depth in range(len(DILATIONS))
    for half in (1, 2)
]
