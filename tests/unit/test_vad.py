"""The real Silero, on several streams at once."""

import tracemalloc

import numpy as np
import pytest

from common.audio import VAD_WINDOW, to_pcm
from common.messages.vad import MicFrame
from services.vad.engine import Vad

WINDOWS = 40
TIME = np.arange(WINDOWS * VAD_WINDOW) / 16_000
HUM = to_pcm(sum(np.sin(2 * np.pi * n * (120 + 30 * TIME) * TIME) / (5 * n) for n in range(1, 20)))


def test_a_stream_scores_the_same_however_it_is_cut_and_whatever_is_beside_it():
    vad, noise = Vad(), np.random.default_rng(0)
    alone = vad.score(MicFrame(stream="alone", offset=0, pcm=HUM)).scores
    beside = []
    for offset in range(0, len(TIME), VAD_WINDOW):
        vad.score(MicFrame(stream="other", offset=offset, pcm=noise.bytes(2 * VAD_WINDOW)))
        window = HUM[2 * offset : 2 * (offset + VAD_WINDOW)]
        beside += vad.score(MicFrame(stream="beside", offset=offset, pcm=window)).scores
    assert max(alone) - min(alone) > 0.01
    assert beside == pytest.approx(alone, abs=1e-4)


def test_a_stream_keeps_none_of_its_audio():
    vad = Vad()
    tracemalloc.start()
    vad.score(MicFrame(stream="a", offset=0, pcm=HUM * 20))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < len(HUM)
