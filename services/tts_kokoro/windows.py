"""The vocoder, a fraction of a second at a time."""

import itertools
from collections.abc import Iterator

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.models import onnx
from common.models.derived import DerivedFiles
from services.tts_kokoro import layout
from services.tts_kokoro.calibration import Statistics
from services.tts_kokoro.front import Plan

# In frames of 12.5 ms. Each can be made while the sound so far plays.
_FIRST_WINDOWS = (12, 12, 16, 20)
_WINDOW = 28

_STATE = "state"
_NEXT = "next."


class WindowedVocoder:
    def __init__(self, parts: DerivedFiles) -> None:
        self._spectrum = onnx.open_session(parts.graph("spectrum"), spins=False)
        self._session = onnx.open_session(parts.graph("windowed"), spins=False)
        with np.load(parts.tables) as arrays:
            self._tables = dict(arrays)

    def run(self, plan: Plan, statistics: Statistics, job: Job) -> Iterator[Samples]:
        """With a sentence's true statistics, these join into the published vocoder's sound."""
        inputs = self._norms(plan.style, statistics)
        inputs |= {name: first for name, first in self._tables.items() if name.startswith(_STATE)}
        taken, given = plan.speech.start, plan.speech.start
        for size in itertools.chain(_FIRST_WINDOWS, itertools.repeat(_WINDOW)):
            frames = min(size, plan.speech.stop - given)
            is_last = given + frames == plan.speech.stop
            until = given + frames + layout.REACH
            inputs |= self._window(plan, taken, until, job)
            made = onnx.run_for_all(self._session, inputs, job, gives_back=is_last)
            sound = made.pop("waveform").ravel()
            inputs |= {name.removeprefix(_NEXT): state for name, state in made.items()}
            # The sound is a little ahead of `given`, by the same amount from the first window on.
            if taken == plan.speech.start:
                ahead = len(sound) - frames * layout.FRAME
            yield sound[: len(sound) - ahead] if is_last else sound
            if is_last:
                return
            taken, given = until, given + frames

    def _window(self, plan: Plan, start: int, stop: int, job: Job) -> onnx.Tensors:
        """Past either end of the sentence, its edge is repeated."""
        frames = np.arange(start - layout.FEATURE_CONTEXT, stop + layout.FEATURE_CONTEXT)
        margin = layout.SOURCE_CONTEXT * layout.HOP
        overhang = (layout.OVERLAP - 1) * layout.HOP
        samples = np.arange(start * layout.FRAME - margin, stop * layout.FRAME + margin + overhang)
        excitation = {"excitation": plan.excitation.take(samples, axis=1, mode="clip")}
        source = onnx.run_for_all(self._spectrum, excitation, job)["source"]
        features = plan.features.take(frames, axis=2, mode="clip")
        return {"features": features[:, :, None], "source": source[:, :, None]}

    def _norms(self, style: Samples, statistics: Statistics) -> onnx.Tensors:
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
