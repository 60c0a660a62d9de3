"""A real `wyoming-satellite` as a device."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from common.audio import VOICE_RATE, from_pcm, resample, to_pcm
from harness.speech import transcribe
from inglenook.eval.words import plain_words
from tests.support.loopback import conversation
from tests.support.satellite import Satellite
from tests.support.waiting import until


@pytest.fixture
def shed(bridged, tmp_path):
    @asynccontextmanager
    async def shed(*, own_wake_word):
        async with Satellite(tmp_path, bridged.satellite_port, own_wake_word=own_wake_word) as one:
            await until(lambda: one.all("run-satellite"))
            await asyncio.sleep(1)
            yield one

    return shed


@pytest.fixture
def ask(speech):
    async def ask(satellite, text):
        satellite.events.clear()
        satellite.wake()
        await until(lambda: satellite.all("transcribe"))
        satellite.say(to_pcm(speech(text)))

    return ask


@pytest.fixture
def hear(bridged):
    async def hear(satellite):
        """The words that left its speaker, once it has stopped."""
        await until(lambda: satellite.all("audio-stop"), 60)
        await asyncio.sleep(0.5)
        satellite.events.clear()
        sound = resample(from_pcm(satellite.take_sound()), 22_050, VOICE_RATE)
        return plain_words(await transcribe(bridged.home, to_pcm(sound)))

    return hear


async def test_with_the_houses_wake_word_it_completes_a_turn(bridged, shed, speech, hear):
    bridged.llm.tokens = ["They eat green leaves."]
    async with shed(own_wake_word=False) as satellite:
        satellite.say(to_pcm(speech("Alexa, what do pandas eat?")))
        (heard,) = await until(lambda: satellite.all("transcript"))
        assert plain_words(heard["text"]) == "what do pandas eat"
        assert satellite.all("detection")[0]["name"] == "Alexa"
        assert await hear(satellite) == "they eat green leaves"
    assert [one["name"] for one in bridged.json("devices")].count("Shed") == 1


async def test_a_timer_is_shown_said_rung_and_stopped(shed, ask, hear):
    async with shed(own_wake_word=True) as satellite:
        await ask(satellite, "Set a timer for four seconds.")
        (started,) = await until(lambda: satellite.all("timer-started"))
        assert 0 < started["total_seconds"] <= 4
        await hear(satellite)
        assert await until(lambda: satellite.all("timer-finished")) == [{"id": started["id"]}]
        (told,) = await until(lambda: satellite.all("synthesize"))
        assert "timer" in told["text"]
        await until(lambda: len(satellite.all("audio-stop")) >= 3)
        await ask(satellite, "Stop.")
        await until(lambda: satellite.all("synthesize") == [{"text": "Okay."}])
        await asyncio.sleep(2)
        satellite.events.clear()
        await asyncio.sleep(4)
        assert satellite.all("audio-start") == []


async def test_it_makes_announcements_and_lets_go_of_a_question_with_no_words(bridged, shed, hear):
    async with shed(own_wake_word=True) as satellite:
        await asyncio.to_thread(bridged.json, "announce", "Dinner is ready", "--room", "shed")
        assert await hear(satellite) == "dinner is ready"
        satellite.wake()
        assert await until(lambda: satellite.all("transcript")) == [{"text": ""}]


@pytest.mark.parametrize("victim", ["bridge", "gateway"])
async def test_its_answer_and_its_conversation_outlast_a_kill(bridged, shed, ask, victim):
    story = "A fox lived by the river. She swam there every day. One day she found a boat. The end."
    bridged.llm.tokens = [story]
    async with shed(own_wake_word=True) as satellite:
        await ask(satellite, "Tell me a story.")
        await until(lambda: satellite.all("audio-start"))
        bridged.process(victim).kill()
        await until(lambda: satellite.all("audio-stop"))
        pieces = dict.fromkeys(one["text"] for one in satellite.all("synthesize"))
        assert " ".join(pieces) == story
        assert 4.5 < len(satellite.take_sound()) / 44_100 < 9  # a torn piece may be said twice
        bridged.llm.tokens = ["Who knows."]
        await ask(satellite, "Tell me why.")
        await until(lambda: satellite.all("audio-stop"))
        await asyncio.sleep(2)  # or the next satellite would be given the rest of it
    assert conversation(bridged.llm.bodies[-1])[-2] == story
