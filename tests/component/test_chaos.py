"""A slice of `make chaos`, and proof that it can fail."""

from harness.chaos import turns
from harness.chaos.faults import Fault, Injection
from harness.stack import all_ready
from tests.support.page import STORY_TOKENS


async def test_no_turn_is_lost_to_a_freeze_and_no_word_of_it(house):
    house.llm.tokens = STORY_TOKENS
    faults = [
        Fault("listening", (Injection("vad", "SIGSTOP"), Injection("socket", "drop")), 0.5),
        Fault("transcribing", (Injection("stt", "SIGSTOP"),), 0),
        Fault("thinking", (Injection("brain", "SIGSTOP"),), 0),
    ]
    verdicts = [verdict async for verdict in turns.run(house, faults, speed=8)]
    assert [(verdict.wrong, len(verdict.frozen_s)) for verdict in verdicts] == [([], 1)] * 3


async def test_a_blow_to_the_bridge_costs_no_turn_and_no_batch_job(bridged):
    faults = [
        Fault("listening", (Injection("bridge", "SIGKILL"),), 0.5),
        Fault(
            "transcribing", (Injection("bridge", "SIGSTOP"), Injection("gateway", "SIGKILL")), 0.1
        ),
    ]
    verdicts = [verdict async for verdict in turns.run(bridged, faults, speed=8)]
    assert [verdict.wrong for verdict in verdicts] == [[], []]


async def test_with_retries_off_the_same_check_finds_a_lost_turn(house):
    fault = Fault("listening", (Injection("stt", "SIGKILL"),), moment=1)
    with house.setting("gateway", "gateway.retry = false"):
        await all_ready(house.home)
        (verdict,) = [verdict async for verdict in turns.run(house, [fault], speed=8)]
    assert "the outcome is failed" in verdict.wrong
