"""The real services around a tablet in a simulated room."""

import asyncio
from contextlib import AsyncExitStack

import numpy as np
import pytest

from bench.simulated.acoustics import Air, Echo, at_level, with_gain
from bench.simulated.tablet import tablet_in
from bench.trial import all_ready
from common.audio import MIC_RATE
from common.protocol import Begin, Duck, End, Mic, Ready, Sync
from inglenook.eval.words import plain_words
from tests.support.page import STORY, STORY_TOKENS, add_config
from tests.support.room import response

WAKE = Mic(mode="wake", follow_up=False)
INTERRUPTIBLE = Mic(mode="wake", follow_up=False, interrupt=True)


@pytest.fixture
def voice(speech):
    return lambda text, db=-23: at_level(speech(text), db)


@pytest.fixture
def tablet(kitchen, voice):
    def tablet(mic=WAKE, echo_db=None):
        gain = echo_db and with_gain(response(), echo_db, voice("Hello there, how are you?"))
        air = Air(Echo(gain, late_ms=200, drift_ppm=50) if echo_db else None)
        return tablet_in(air, kitchen.client(playback=True), mic)

    return tablet


async def asks(device, sound):
    """Returns the question that was heard, once it has been answered."""
    device.frames.clear()
    device.say(sound)
    assert await device.until(lambda: device.questions and device.is_done, 60), device.frames
    return plain_words(device.questions[0])


async def test_the_nearer_of_two_devices_answers_a_question_in_one_breath(tablet, voice):
    async with tablet() as near, tablet() as far:
        await asyncio.sleep(1)
        far.say(voice("Alexa, what time is it?", -35))
        assert await asks(near, voice("Alexa, what time is it?")) == "what time is it"
        assert [end.route for end in near.all(End)] == ["clock"]
        assert far.all(Begin) == []


@pytest.mark.parametrize("victim", ["vad", "gateway"])
async def test_every_device_listens_again_after_a_kill(kitchen, tablet, voice, victim):
    async with AsyncExitStack() as stack:
        devices = [await stack.enter_async_context(tablet()) for _ in range(2)]
        (process := kitchen.process(victim)).kill()
        await asyncio.to_thread(process.wait, 30)
        await all_ready(kitchen.home)
        for device in devices:
            assert victim == "vad" or await device.until(lambda one=device: one.all(Ready), 30)
            await asyncio.sleep(1)
            assert await asks(device, voice("Alexa, what time is it?")) == "what time is it"


@pytest.mark.parametrize("interrupt", [False, True])
async def test_it_does_not_answer_its_echo_with_playback_3_s_behind(kitchen, tablet, interrupt):
    kitchen.llm.tokens = STORY_TOKENS
    async with tablet(Mic(mode="open", interrupt=interrupt), echo_db=-15) as device:
        device.is_held = True
        await device.ask("Tell me about a fox")
        await asyncio.sleep(3)
        device.is_held = False
        assert await device.until(lambda: device.is_done, 60)
        await asyncio.sleep(3)
        assert device.all(Begin) == []
        assert [(end.outcome, end.text) for end in device.all(End)] == [("answered", STORY)]


async def test_words_over_the_echo_are_the_next_turn_and_history_ends_there(kitchen, tablet, voice):
    kitchen.llm.tokens = STORY_TOKENS
    async with tablet(INTERRUPTIBLE, echo_db=-6) as device:
        await device.ask("Tell me about a fox")
        assert await device.until(lambda: device.played_s > 2, 60)
        kitchen.llm.tokens = ["Blue."]
        assert await asks(device, voice("Which colour is the sky?")) in (
            "which colour is the sky",
            "which color is the sky",
        )
        assert [one.cause for one in device.all(Begin)] == ["interruption"]
    heard = kitchen.llm.bodies[-1]["messages"][-2]["content"]
    assert heard.startswith("A fox lived by the sea")
    assert "rained" not in heard


async def test_an_interrupted_confirmation_leaves_one_item(kitchen, tablet, voice):
    async with tablet(INTERRUPTIBLE, echo_db=-15) as device:
        await device.ask("Add butter, plain flour and brown sugar to the shopping list")
        assert await device.until(lambda: device.played_s > 1.2, 60)
        (shopping,) = device.all(Sync)[-1].lists
        await asks(device, voice("What is on the shopping list?"))
        assert device.all(End)[-1].text.count("butter") == 1
    assert shopping.total == 3


async def test_a_clatter_pauses_the_reply_which_then_finishes(kitchen, tablet):
    kitchen.llm.tokens = STORY_TOKENS
    clatter = np.random.default_rng(0).normal(0, 0.2, MIC_RATE // 2)
    async with tablet(INTERRUPTIBLE, echo_db=-15) as device:
        await device.ask("Tell me about a fox")
        assert await device.until(lambda: device.played_s > 2, 60)
        device.say(clatter * np.linspace(1, 0, len(clatter)) ** 2)
        assert await device.until(lambda: device.is_done, 60)
        assert [duck.on for duck in device.all(Duck)][:2] == [True, False]
        assert [(end.outcome, end.text) for end in device.all(End)] == [("answered", STORY)]


async def test_stop_silences_a_timer_with_no_wake_word(tablet, voice):
    async with tablet(echo_db=-15) as device:
        await device.ask("Set a timer for one second")
        assert await device.until(lambda: device.all(Begin) and device.is_done, 60)
        await asyncio.sleep(1)
        assert await asks(device, voice("Stop.")) == "stop"
        assert await device.until(lambda: device.all(Sync)[-1].timers == [], 30)


async def test_the_owner_can_choose_any_name(kitchen, owner, tablet, voice):
    refused = owner.patch("/admin/api/household", json={"wake_word": "missing.json"})
    assert "missing.json cannot be read" in refused.text
    owner.patch("/admin/api/household", json={"wake_word": "Marigold"}).raise_for_status()
    async with tablet() as device:
        await asyncio.sleep(2)
        assert device.all(Sync)[-1].settings["wake_word"] == "Marigold"
        device.say(voice("Alexa, what time is it?"))
        await asyncio.sleep(5)
        assert device.all(Begin) == []
        assert await asks(device, voice("Marigold, what day is it?")) == "what day is it"


async def test_a_model_that_cannot_be_read_shows_in_status(kitchen):
    add_config(kitchen, 'home.wake_word = "missing.json"')
    await asyncio.sleep(1.5)
    (status,) = kitchen.json("status")
    assert any("Meanwhile the wake word is Alexa" in warning for warning in status["warnings"])
