"""When Whisper is run again, with the real Silero and a scripted decoder."""

from types import SimpleNamespace

import numpy as np
import pytest

from common.audio import MIC_RATE, VOICE_RATE, resample
from common.bus.jobs import Job
from common.messages import Request
from services.stt.engine import Whisper
from services.stt.runner import Generation
from tests.support.recordings import spoken

SAID = "Good evening, my dears."


def transcribe(sound, *, final):
    """By a decoder that loops in a short window. Also tells which windows it was run in."""
    windows = []

    def generate(_clip, _limit, _job, *, short):
        windows.append("short" if short else "full")
        return Generation(SAID.split() * (2 if short else 1), -0.1, 0.0)

    preprocessor = SimpleNamespace(tokenizer=SimpleNamespace(decode=" ".join))
    whisper = Whisper(preprocessor, SimpleNamespace(generate=generate), pytest.fail)
    return whisper.transcribe(sound, Job(Request()), final=final), windows


@pytest.mark.parametrize(
    ("final", "expected"), [(True, (SAID, ["short", "full"])), (False, ("", ["short"]))]
)
def test_a_loop_is_decoded_again_in_the_full_window_unless_it_is_a_caption(final, expected):
    assert transcribe(resample(spoken(SAID), VOICE_RATE, MIC_RATE), final=final) == expected


def test_silence_never_reaches_the_decoder():
    assert transcribe(np.zeros(MIC_RATE, np.float32), final=True) == ("", [])
