"""A slice of `make chaos`, and proof that it can fail."""

import itertools

from bench import chaos
from bench.faults import PHASES, Blow, Fault, plan
from bench.trial import all_ready

SERVICES = ["gateway", "vad", "stt", "brain", "llm", "tts_kokoro", "tts_piper", "watchdog"]


def test_a_round_has_every_process_in_every_phase_with_both_signals():
    dealt = {(fault.phase, fault.blows) for fault in itertools.islice(plan(SERVICES, 1), 120)}
    blows = [Blow(name, how) for name in SERVICES for how in ("SIGKILL", "SIGSTOP")]
    blows += [Blow("socket", "drop"), Blow("socket", "stall")]
    assert dealt >= {(phase, (blow,)) for phase in PHASES for blow in blows}
    assert {phase for phase, blows in dealt if len(blows) == 2} == set(PHASES)


async def test_no_turn_is_lost(stack):
    faults = itertools.islice(plan(SERVICES, seed=722), 5)
    verdicts = [verdict async for verdict in chaos.run(stack.home, faults, speed=8)]
    assert [(verdict.fault, verdict.wrong) for verdict in verdicts if verdict.wrong] == []
    assert any(verdict.frozen_s for verdict in verdicts)


async def test_a_blow_to_the_bridge_costs_no_turn_and_no_batch_job(bridged):
    faults = [
        Fault("listening", (Blow("bridge", "SIGKILL"),), 0.5),
        Fault("transcribing", (Blow("bridge", "SIGSTOP"), Blow("gateway", "SIGKILL")), 0.1),
    ]
    verdicts = [verdict async for verdict in chaos.run(bridged.home, faults, speed=8)]
    assert [verdict.wrong for verdict in verdicts] == [[], []]


async def test_with_retries_off_the_same_check_finds_a_lost_turn(fragile):
    fault = Fault("listening", (Blow("stt", "SIGKILL"),), moment=1)
    with fragile.setting("gateway", "gateway.retry = false"):
        await all_ready(fragile.home)
        (verdict,) = [verdict async for verdict in chaos.run(fragile.home, [fault], speed=8)]
    assert "the outcome is failed" in verdict.wrong
