"""The running stack that the integration and browser tests share, and speech to put to it."""

from functools import cache

import pytest
import zmq

from common.audio import MIC_RATE, VOICE_RATE, from_pcm, resample
from common.bus.codec import decode, encode
from common.messages import Synthesise
from tests.support.stack import Stack


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    # Characters that a config file or a shell might trip on.
    with Stack(tmp_path_factory.mktemp("Ann's 100% home; é")) as stack:
        yield stack.up()


@pytest.fixture(scope="session")
def speech(stack):
    """Gives the samples of a text in the stack's own voice, with no silence at either end."""

    @cache
    def voiced(text):
        with zmq.Context() as context, context.socket(zmq.REQ) as socket:
            socket.connect(stack.home.request_address("tts_kokoro"))
            socket.send(encode(Synthesise(text=text)))
            samples = from_pcm(decode(socket.recv()).pcm)
        (sounding,) = (abs(samples) > 0.005).nonzero()
        return samples[sounding[0] : sounding[-1]]

    return lambda text, rate=MIC_RATE: resample(voiced(text), VOICE_RATE, rate)
