"""Calibrates one voice by running the original vocoder on a few sentences."""

import numpy as np

from common.bus.jobs import Job
from common.messages import Request
from common.models import onnx
from common.models.derived import DerivedFiles
from common.speech.postprocess import level_gain
from services.tts_kokoro.acoustic_model import AcousticModel
from services.tts_kokoro.calibration import Calibration, NormStatistics
from services.tts_kokoro.phonemiser import Phonemiser
from services.tts_kokoro.vocoder import WindowedVocoder
from services.tts_kokoro.vocoder_layout import FRAME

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
_MOST_ERROR = 0.2  # of the sound's own size; eight bits give a third of this, and a wrong model 1
_HEADROOM = 1.15  # other sentences have higher peaks


def calibrate(derived: DerivedFiles, phonemiser: Phonemiser) -> Calibration:
    """Raises `ValueError` unless the rebuilt vocoder gives the original's sound."""
    acoustic_model = AcousticModel(derived)
    measuring = onnx.open_session(derived.graph("measuring"))
    job = Job(Request())
    all_encoded, sounds, truths = [], [], []
    for text, speed in _SENTENCES.items():
        for sentence in phonemiser.sentences(text, speed):
            all_encoded.append(encoded := acoustic_model.run(sentence, job))
            made = onnx.run_for_all(measuring, encoded.inputs, job)
            whole = made.pop("waveform").ravel()
            sounds.append(whole[encoded.speech.start * FRAME : encoded.speech.stop * FRAME])
            truths.append(NormStatistics(*np.split(np.concatenate([*made.values()], axis=None), 2)))
    rebuilt = np.concatenate(list(WindowedVocoder(derived).run(all_encoded[0], truths[0], job)))
    if not np.std(rebuilt - sounds[0]) < _MOST_ERROR * np.std(sounds[0]):
        raise ValueError("its vocoder sounds different in windows")
    gain = level_gain(np.concatenate(sounds), headroom=_HEADROOM)
    return Calibration.fit([encoded.features for encoded in all_encoded], truths, gain)
