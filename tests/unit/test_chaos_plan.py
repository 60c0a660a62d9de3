"""The faults that a chaos run deals."""

import itertools

from harness.chaos.faults import PHASES, Injection, plan

SERVICES = ["gateway", "vad", "stt", "brain", "llm", "tts_kokoro", "tts_piper", "watchdog"]


def test_a_round_has_every_process_in_every_phase_with_both_signals():
    injected = {
        (fault.phase, fault.injections) for fault in itertools.islice(plan(SERVICES, 1), 120)
    }
    injections = [Injection(name, how) for name in SERVICES for how in ("SIGKILL", "SIGSTOP")]
    injections += [Injection("socket", "drop"), Injection("socket", "stall")]
    assert injected >= {(phase, (injection,)) for phase in PHASES for injection in injections}
    assert {phase for phase, injections in injected if len(injections) == 2} == set(PHASES)
