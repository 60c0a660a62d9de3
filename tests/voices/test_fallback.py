import random
import resource

import numpy as np

from common.audio import from_pcm, level_db
from common.bus.requester import Requester
from common.messages.tts import Speech, Synthesise
from common.speech.lengths import seconds_of
from common.speech.pieces import MAX_PIECE, ends_sentence
from harness.chaos import turns, voices
from harness.chaos.faults import Fault, Injection
from tests.support.waiting import until

SENTENCE = "The cat sat on the warm mat all day, and then it went to sleep."


async def test_each_death_moves_the_rest_of_a_spoken_reply_down_one_link(house):
    whole, _ = await voices.hear_reply(house.home, kills=False, chance=random.Random(1))
    assert whole.backends == ["omni"]
    texts = [piece.text for piece in whole.pieces]
    assert all(ends_sentence(text) and len(text) <= MAX_PIECE for text in texts)
    broken, _ = await voices.hear_reply(house.home, kills=True, chance=random.Random(1))
    assert (broken.backends, broken.faults) == (voices.BACKENDS, [])
    assert [piece.text for piece in broken.pieces] == texts
    assert "tts_omni is passed over for mum" in " ".join(house.json("status")[0]["warnings"])
    assert house.json("ask", "What time is it?")[0]["voice"] in ("kokoro", "piper")


async def test_no_turn_is_lost_to_a_kill_or_a_freeze_of_either(house):
    faults = [
        Fault("thinking", (Injection("tts_omni", "SIGSTOP"),), 0.1),
        Fault("speaking", (Injection("tts_rvc", "SIGKILL"),), 0.1),
        Fault(
            "transcribing", (Injection("tts_omni", "SIGKILL"), Injection("gateway", "SIGKILL")), 0.5
        ),
    ]
    verdicts = [verdict async for verdict in turns.run(house, faults, speed=4)]
    assert [verdict.wrong for verdict in verdicts] == [[], [], []]
    assert verdicts[1].backends[0] == "rvc"
    assert "omni" not in verdicts[2].backends


async def test_every_link_has_the_same_loudness_and_rvc_keeps_kokoros_pace(house):
    async with Requester(house.home, "gateway") as chain:
        requests = (Synthesise(text=SENTENCE, not_above=backend) for backend in voices.BACKENDS)
        said = [await chain.call(request, Speech) for request in requests]
    assert [one.link for one in said] == voices.BACKENDS
    levels = [level_db(np.trim_zeros(from_pcm(one.pcm))) for one in said]
    assert max(levels) - min(levels) < 2
    assert abs(seconds_of(said[1].pcm) - seconds_of(said[2].pcm)) < 0.03


async def test_a_voice_that_runs_out_of_memory_is_restarted_alone(house):
    before = {name: service["pid"] for name, service in house.services().items()}
    omni = house.process("tts_omni")
    omni.rlimit(resource.RLIMIT_AS, (omni.memory_info().rss,) * 2)
    (said,) = house.json("say", f"{SENTENCE[:-1]}, {SENTENCE.lower()}")
    assert said["voice"] == "rvc"
    await until(lambda: house.record("tts_omni").pid != omni.pid)
    after = house.services()
    assert [name for name in before if after[name]["pid"] != before[name]] == ["tts_omni"]
    assert "memory" in after["tts_omni"]["error"]
