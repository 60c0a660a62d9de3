"""The real wake word, echo filter and Whisper, around a tablet in a simulated room."""

import asyncio

import numpy as np
import pytest

from common.audio import MIC_RATE
from common.protocol import Begin, Duck, End, Mic, Sync
from tests.support.hearing import sounds_like
from tests.support.page import STORY, STORY_TOKENS
from tests.support.tablets import INTERRUPTIBLE, asks

LATER = "She read by the fire all afternoon. Her sister came to tea. They ate bread and cheese."


async def test_the_nearer_of_two_devices_answers_a_question_in_one_breath(simulated_tablet, voice):
    async with simulated_tablet() as near, simulated_tablet() as far:
        await asyncio.sleep(1)
        far.say(voice("Alexa, what time is it?", -35))
        assert await asks(near, voice("Alexa, what time is it?")) == "what time is it"
        assert [end.route for end in near.all(End)] == ["clock"]
        assert far.all(Begin) == []


@pytest.mark.parametrize("interrupt", [False, True])
async def test_it_does_not_answer_its_echo_with_playback_3_s_behind(
    kitchen, simulated_tablet, interrupt
):
    kitchen.llm.tokens = STORY_TOKENS
    async with simulated_tablet(Mic(mode="open", interrupt=interrupt), echo_db=-15) as device:
        device.is_held = True
        await device.ask("Tell me about a fox")
        await asyncio.sleep(3)
        device.is_held = False
        assert await device.until(lambda: device.is_done, 60)
        await asyncio.sleep(3)
        assert device.all(Begin) == []
        assert [(end.outcome, end.text) for end in device.all(End)] == [("answered", STORY)]


async def test_words_over_the_echo_are_the_next_turn_and_history_ends_there(
    kitchen, simulated_tablet, voice
):
    kitchen.llm.tokens = [*STORY_TOKENS, LATER]
    async with simulated_tablet(INTERRUPTIBLE, echo_db=-6) as device:
        await device.ask("Tell me about a fox")
        assert await device.until(lambda: device.played_s > 2, 60)
        kitchen.llm.tokens = ["Blue."]
        heard = await asks(device, voice("Which colour is the sky?"))
        assert sounds_like(heard, "Which colour is the sky?")
        assert [one.cause for one in device.all(Begin)] == ["interruption"]
    told = kitchen.llm.bodies[-1]["messages"][-2]["content"]
    assert told.startswith("A fox lived by the sea")
    assert "cheese" not in told


async def test_a_clatter_pauses_the_reply_which_then_finishes(kitchen, simulated_tablet):
    kitchen.llm.tokens = STORY_TOKENS
    clatter = np.random.default_rng(0).normal(0, 0.2, MIC_RATE // 2)
    async with simulated_tablet(INTERRUPTIBLE, echo_db=-15) as device:
        await device.ask("Tell me about a fox")
        assert await device.until(lambda: device.played_s > 2, 60)
        device.say(clatter * np.linspace(1, 0, len(clatter)) ** 2)
        assert await device.until(lambda: device.is_done, 60)
        assert [duck.on for duck in device.all(Duck)][:2] == [True, False]
        assert [(end.outcome, end.text) for end in device.all(End)] == [("answered", STORY)]


def bell():
    """One round of the page's ring, as its microphone hears it."""
    time = np.arange(2 * MIC_RATE) / MIC_RATE
    notes = (np.sin(2 * np.pi * hertz * time) * np.exp(-5 * time) for hertz in (880, 1109, 1319))
    return sum(np.roll(note, at * MIC_RATE * 18 // 100) for at, note in enumerate(notes)) * 0.07


async def test_stop_silences_a_ringing_timer_with_no_wake_word(simulated_tablet, voice):
    async with simulated_tablet(echo_db=-15) as device:
        await device.ask("Set a timer for one second")
        assert await device.until(lambda: device.all(Begin) and device.is_done, 60)
        device.say(bell())
        await asyncio.sleep(1)
        assert await asks(device, voice("Stop.")) == "stop"
        assert await device.until(lambda: device.all(Sync)[-1].timers == [], 30)
