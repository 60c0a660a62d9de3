"""The faults that a chaos run deals."""

import itertools

from harness.chaos.faults import PHASES, Blow, plan

SERVICES = ["gateway", "vad", "stt", "brain", "llm", "tts_kokoro", "tts_piper", "watchdog"]


def test_a_round_has_every_process_in_every_phase_with_both_signals():
    dealt = {(fault.phase, fault.blows) for fault in itertools.islice(plan(SERVICES, 1), 120)}
    blows = [Blow(name, how) for name in SERVICES for how in ("SIGKILL", "SIGSTOP")]
    blows += [Blow("socket", "drop"), Blow("socket", "stall")]
    assert dealt >= {(phase, (blow,)) for phase in PHASES for blow in blows}
    assert {phase for phase, blows in dealt if len(blows) == 2} == set(PHASES)
