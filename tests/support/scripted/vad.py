"""The VAD service with no models: any sound is speech, and the wake word is read from its tones."""

import runpy

import numpy as np

from common.audio import MIC_RATE, VAD_WINDOW, from_pcm
from common.audio.silero import VadModel
from services.vad import engine, open_mics
from tests.support.tones import read_tones

_SOUNDING = 0.01


class LoudnessScorer(VadModel):
    def stream(self):
        return self

    def score(self, samples):
        peaks = np.abs(samples.reshape(-1, VAD_WINDOW)).max(axis=1)
        return [float(peak > _SOUNDING) for peak in peaks]


class ToneDetector:
    def __init__(self, word):
        self.word = word
        self._latest = np.zeros(0, np.float32)

    def score(self, pcm):
        self._latest = np.concatenate([self._latest, window := from_pcm(pcm)])[-MIC_RATE // 2 :]
        is_sounding = np.abs(window).max() > _SOUNDING
        return float(is_sounding and read_tones(self._latest).endswith(self.word.phrase))


engine.Silero, open_mics.WakeWordDetector = LoudnessScorer, ToneDetector
runpy.run_module("services.vad", run_name="__main__")
