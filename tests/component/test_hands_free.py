"""Hands free through the real socket: the wake word, a crash, and an interruption."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from common.protocol import Begin, End, Ready, Sync
from harness.stack import all_ready
from tests.support.page import add_config
from tests.support.tablets import INTERRUPTIBLE, asks
from tests.support.waiting import until


@pytest.mark.parametrize("victim", ["vad", "gateway"])
async def test_every_device_listens_again_after_a_kill(kitchen, simulated_tablet, voice, victim):
    async with AsyncExitStack() as stack:
        devices = [await stack.enter_async_context(simulated_tablet()) for _ in range(2)]
        (process := kitchen.process(victim)).kill()
        await asyncio.to_thread(process.wait, 30)
        await all_ready(kitchen.home)
        for device in devices:
            assert victim == "vad" or await device.until(lambda one=device: one.all(Ready), 30)
            await asyncio.sleep(1)
            assert await asks(device, voice("Alexa, what time is it?")) == "what time is it"


async def test_the_owner_can_choose_any_name(kitchen, owner, simulated_tablet, voice):
    refused = owner.patch("/admin/api/household", json={"wake_word": "missing.json"})
    assert "missing.json cannot be read" in refused.text
    owner.patch("/admin/api/household", json={"wake_word": "Marigold"}).raise_for_status()
    async with simulated_tablet() as device:
        await asyncio.sleep(2)  # the VAD looks at the config once a second
        assert device.all(Sync)[-1].settings["wake_word"] == "Marigold"
        device.say(voice("Alexa, what time is it?"))
        await asyncio.sleep(3)
        assert device.all(Begin) == []
        assert await asks(device, voice("Marigold, what day is it?")) == "what day is it"


async def test_a_model_that_cannot_be_read_shows_in_status(kitchen):
    add_config(kitchen, 'home.wake_word = "missing.json"')
    await until(lambda: "Meanwhile the wake word is Alexa" in str(kitchen.json("status")))


async def test_an_interrupted_confirmation_leaves_one_item(kitchen, simulated_tablet, voice):
    async with simulated_tablet(INTERRUPTIBLE) as device:
        await device.ask("Add butter, plain flour and brown sugar to the shopping list")
        assert await device.until(lambda: device.played_s > 1.2, 60)
        (shopping,) = device.all(Sync)[-1].lists
        await asks(device, voice("What is on the shopping list?"))
        assert device.all(End)[-1].text.count("butter") == 1
    assert shopping.total == 3
