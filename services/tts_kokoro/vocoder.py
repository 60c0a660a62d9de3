"""Runs Kokoro's vocoder a fraction of a second at a time."""

import itertools
from collections.abc import Iterator

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.models import onnx
from common.models.derived import DerivedFiles
from services.tts_kokoro import vocoder_layout as layout
from services.tts_kokoro.acoustic_model import VocoderInput
from services.tts_kokoro.calibration import NormStatistics

# In frames of 12.5 ms. Each can be made while the sound so far plays.
_FIRST_WINDOWS = (12, 12, 16, 20)
_WINDOW = 28

_STATE = "state"
_NEXT = "next."


class WindowedVocoder:
    """Turns a `VocoderInput` into audio, carrying its state from window to window."""

    def __init__(self, derived: DerivedFiles) -> None:
        self._spectrum = onnx.open_session(derived.graph("spectrum"), spins=False)
        self._session = onnx.open_session(derived.graph("windowed"), spins=False)
        with np.load(derived.tables) as arrays:
            self._tables = dict(arrays)

    def run(self, encoded: VocoderInput, statistics: NormStatistics, job: Job) -> Iterator[Samples]:
        """Yields the audio. With true statistics, it matches the original vocoder's."""
        inputs = self._norms(encoded.style, statistics)
        inputs |= {name: first for name, first in self._tables.items() if name.startswith(_STATE)}
        taken, given = encoded.speech.start, encoded.speech.start
        for size in itertools.chain(_FIRST_WINDOWS, itertools.repeat(_WINDOW)):
            frames = min(size, encoded.speech.stop - given)
            is_last = given + frames == encoded.speech.stop
            until = given + frames + layout.REACH
            inputs |= self._window(encoded, taken, until, job)
            made = onnx.run_for_all(self._session, inputs, job, free_scratch=is_last)
            sound = made.pop("waveform").ravel()
            inputs |= {name.removeprefix(_NEXT): state for name, state in made.items()}
            # The sound is a little ahead of `given`, by the same amount from the first window on.
            if taken == encoded.speech.start:
                ahead = len(sound) - frames * layout.FRAME
            yield sound[: len(sound) - ahead] if is_last else sound
            if is_last:
                return
            taken, given = until, given + frames

    def _window(self, encoded: VocoderInput, start: int, stop: int, job: Job) -> onnx.Tensors:
        """Past either end of the sentence, its edge is repeated."""
        frames = np.arange(start - layout.FEATURE_CONTEXT, stop + layout.FEATURE_CONTEXT)
        margin = layout.SOURCE_CONTEXT * layout.HOP
        overhang = (layout.OVERLAP - 1) * layout.HOP
        samples = np.arange(start * layout.FRAME - margin, stop * layout.FRAME + margin + overhang)
        excitation = {"excitation": encoded.excitation.take(samples, axis=1, mode="clip")}
        source = onnx.run_for_all(self._spectrum, excitation, job)["source"]
        features = encoded.features.take(frames, axis=2, mode="clip")
        return {"features": features[:, :, None], "source": source[:, :, None]}

    def _norms(self, style: Samples, statistics: NormStatistics) -> onnx.Tensors:
        tables = self._tables
        gamma, beta = tables["styling"] @ style[0, : layout.STYLE_HALF] + tables["styling_bias"]
        scale = (1 + gamma) / statistics.deviation
        shift, twice_alpha = beta - statistics.mean * scale, 2 * tables["alpha"]
        terms = {"scale": twice_alpha * scale, "shift": twice_alpha * shift + np.pi / 2}
        edges = np.cumsum([norm.channels for norm in layout.NORMS])[:-1]
        return {
            f"{kind}.{norm.name}": part
            for kind, term in terms.items()
            for norm, part in zip(layout.NORMS, np.split(term, edges), strict=True)
        }
