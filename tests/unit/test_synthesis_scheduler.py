"""One streaming voice, shared by several listeners."""

import asyncio
import threading
import time

import numpy as np
import pytest

from common.audio import VOICE_RATE
from common.bus.jobs import Job, JobQueue
from common.messages import Priority
from common.messages.tts import Synthesise
from common.runtime.errors import UserError
from common.speech.phrase_store import PhraseStore
from common.speech.scheduler import SynthesisScheduler
from tests.support.waiting import until


class Voice:
    """Each word is a window. Nothing is made until `go` is set."""

    files = ()

    def __init__(self):
        self.made = []
        self.go = threading.Event()
        self.window = np.full(VOICE_RATE // 100, 0.1, np.float32)

    def synthesise(self, text, job, speed):
        self._make(f"whole {text}", job)
        return self.window

    def stream(self, text, job, speed):
        for word in text.split():
            self._make(word, job)
            yield self.window

    def _make(self, what, job):
        self.made.append(what)
        while not self.go.wait(0.01):
            job.checkpoint()


@pytest.fixture
def voice():
    voice = Voice()
    yield voice
    voice.go.set()


@pytest.fixture
def speak(voice, home):
    scheduler = SynthesisScheduler(voice, JobQueue(), lambda _: PhraseStore(home, ()))

    def speak(text, **fields):
        request = Synthesise(**{"text": text, "stream": True, "priority": Priority.URGENT} | fields)
        return asyncio.create_task(scheduler.speak(request, Job(request)))

    return speak


async def order_of(voice, first, later):
    """`later` is asked for while `first` is making its first window."""
    await until(lambda: voice.made)
    tasks = [first, *later()]
    await asyncio.sleep(0)
    voice.go.set()
    await asyncio.gather(*tasks)
    return voice.made


async def test_a_piece_with_little_in_hand_is_not_broken_off_for_another(voice, speak):
    order = await order_of(voice, speak("a1 a2 a3"), lambda: [speak("b1 b2")])
    assert order == ["a1", "a2", "a3", "b1", "b2"]


async def test_whoever_would_run_dry_first_goes_first(voice, speak):
    def later():
        return [speak("b1", lead_s=500), speak("c1 c2")]

    order = await order_of(voice, speak("a1 a2", lead_s=1000), later)
    assert order == ["a1", "c1", "c2", "b1", "a2"]


async def test_a_piece_is_made_whole_when_playback_is_far_ahead(voice, speak):
    voice.go.set()
    await speak("a1")
    streamed, rest = await speak("b1 b2", lead_s=1000)
    await speak("c1", lead_s=0.5)
    assert voice.made == ["a1", "whole b1 b2", "c1"]
    assert (streamed, any(rest.pcm)) == (b"", True)


async def test_a_whole_piece_gives_way_and_is_streamed_after_all(voice, speak):
    voice.go.set()
    await speak("a1")
    voice.go.clear()
    ahead = speak("b1 b2", lead_s=1000)
    await until(lambda: "whole b1 b2" in voice.made)
    urgent = speak("c1")
    await until(lambda: len(voice.made) >= 3)
    voice.go.set()
    await asyncio.gather(ahead, urgent)
    assert voice.made[2:] == ["c1", "b1", "b2"]


async def test_a_request_that_comes_just_as_a_whole_piece_ends_is_spoken(voice, speak, monkeypatch):
    voice.go.set()
    await speak("a1")
    voice.go.clear()
    ahead = speak("b1 b2", lead_s=1000)
    await until(lambda: "whole b1 b2" in voice.made)

    def end_the_piece_while_it_is_checked(_job):
        voice.go.set()
        time.sleep(0.2)
        return True

    monkeypatch.setattr(Job, "__bool__", end_the_piece_while_it_is_checked, raising=False)
    await asyncio.gather(ahead, speak("c1"))
    assert voice.made[1:] == ["whole b1 b2", "c1"]


async def test_a_request_that_comes_just_as_a_whole_piece_begins_goes_first(
    voice, speak, monkeypatch
):
    voice.go.set()
    await speak("a1")
    voice.go.clear()
    checked, queued = threading.Event(), threading.Event()

    def find_it_empty_a_moment_too_soon(_queue):
        checked.set()
        return not queued.wait(5)

    monkeypatch.setattr(JobQueue, "has_waiting", property(find_it_empty_a_moment_too_soon))
    ahead = speak("b1 b2", lead_s=1000)
    await until(checked.is_set)
    urgent = speak("c1")
    await asyncio.sleep(0.05)
    queued.set()
    await until(lambda: "c1" in voice.made)
    voice.go.set()
    await asyncio.gather(ahead, urgent)
    assert voice.made[-3:] == ["c1", "b1", "b2"]


@pytest.mark.parametrize("fields", [{"stream": False}, {"exact": True}])
async def test_some_requests_are_never_streamed(voice, speak, fields):
    voice.go.set()
    assert (await speak("a1 a2", **fields))[0] == b""
    assert voice.made == ["whole a1 a2"]


async def test_noise_is_not_sent(voice, speak):
    voice.go.set()
    voice.window[3] = np.nan
    with pytest.raises(UserError, match="noise"):
        await speak("a1")
