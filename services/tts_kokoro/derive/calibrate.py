"""Running the published vocoder on a few sentences, to see how it treats one voice."""

import numpy as np

from common.audio import Samples
from common.bus.jobs import Job
from common.messages import Request
from common.models import onnx
from common.models.derived import DerivedFiles
from common.speech.shaping import level_gain
from services.tts_kokoro.calibration import Calibration, Statistics
from services.tts_kokoro.front import Front
from services.tts_kokoro.layout import FRAME
from services.tts_kokoro.reader import Reader
from services.tts_kokoro.windows import WindowedVocoder

# They differ in length, in how much of them is voiced, in how they end, and in pace.
_SENTENCES = {
    "Yes.": 1.0,
    "Oh no!": 1.0,
    "All done.": 0.8,
    "Six sheep sit,": 1.0,
    "A rainbow is made": 1.0,
    "Good morning, everyone!": 1.0,
    "It's half past four.": 1.0,
    "Would you like a story?": 1.0,
    "That makes sixty five.": 1.0,
    "On Monday, we will go.": 1.3,
    "The kitchen clock ticks softly.": 1.0,
    "Whales are warm and live in deep water,": 1.0,
    "Frost sticks to fences, steps and thick sticks.": 1.0,
    "Many young animals learn by playing all day long, and sleep when they are weary.": 1.0,
}
_MOST_ERROR = 0.2  # of the sound's own size; eight bits give a third of this, and a misfit about 1
_HEADROOM = 1.15  # other sentences have higher peaks


def calibrate(parts: DerivedFiles, reader: Reader) -> Calibration:
    """Raises `ValueError` unless the rebuilt vocoder gives the published one's sound."""
    front, measuring = Front(parts), onnx.open_session(parts.graph("measuring"))
    job = Job(Request())
    plans, sounds, truths = [], [], []
    for text, speed in _SENTENCES.items():
        for sentence in reader.sentences(text, speed):
            plans.append(plan := front.plan(sentence, job))
            made = onnx.run_for_all(measuring, plan.inputs, job)
            whole = made.pop("waveform").ravel()
            sounds.append(whole[plan.speech.start * FRAME : plan.speech.stop * FRAME])
            truths.append(Statistics(*np.split(np.concatenate([*made.values()], axis=None), 2)))
    windows = WindowedVocoder(parts).run(plans[0], truths[0], job)
    _check_alike(np.concatenate(list(windows)), sounds[0])
    gain = level_gain(np.concatenate(sounds), headroom=_HEADROOM)
    return Calibration.fit([plan.features for plan in plans], truths, gain)


def _check_alike(rebuilt: Samples, published: Samples) -> None:
    if not np.std(rebuilt - published) < _MOST_ERROR * np.std(published):
        raise ValueError("its vocoder sounds different in windows")
