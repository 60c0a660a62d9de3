"""Hands-free devices in a simulated room, around the `kitchen`."""

import pytest

from common.protocol import Mic
from harness.room.acoustics import Echo, RoomAudio, at_level, with_gain
from harness.room.tablet import tablet_in
from inglenook.eval.words import plain_words
from tests.support.room import response

WAKE = Mic(mode="wake", follow_up=False)
INTERRUPTIBLE = Mic(mode="wake", follow_up=False, interrupt=True)


@pytest.fixture
def voice(speech):
    return lambda text, db=-23: at_level(speech(text), db)


@pytest.fixture
def simulated_tablet(kitchen, voice):
    def tablet(mic=WAKE, echo_db=None):
        gain = echo_db and with_gain(response(), echo_db, voice("Hello there, how are you?"))
        air = RoomAudio(Echo(gain, late_ms=200, drift_ppm=50) if echo_db else None)
        return tablet_in(air, kitchen.client(playback=True), mic)

    return tablet


async def asks(device, sound):
    """Returns the question that was heard, once it has been answered."""
    device.frames.clear()
    device.say(sound)
    assert await device.until(lambda: device.questions and device.is_done, 60), device.frames
    return plain_words(device.questions[0])
