"""The real VAD process, over many questions."""

import asyncio

import numpy as np

from common.audio import WINDOW_BYTES
from tests.support.waiting import until


async def test_the_vad_gives_back_what_it_took_to_score_each_question(house):
    vad, chance = house.process("vad"), np.random.default_rng(0)

    async def ask():
        async with house.client() as client:
            await client.ask_aloud(bytes(WINDOW_BYTES * int(chance.integers(100, 600))))

    await ask()
    await asyncio.sleep(1)
    before = vad.memory_info().rss
    for _ in range(40):
        await ask()
    await until(lambda: vad.memory_info().rss - before < 3e6)
