"""Each process of a real home, killed or frozen in the middle of a spoken turn."""

from harness.chaos import turns
from harness.chaos.faults import Fault, Injection

FAULTS = [
    Fault("listening", (Injection("vad", "SIGKILL"), Injection("tts_piper", "SIGSTOP")), 0.5),
    Fault("transcribing", (Injection("stt", "SIGKILL"), Injection("watchdog", "SIGKILL")), 0.1),
    Fault("thinking", (Injection("llm", "SIGKILL"), Injection("brain", "SIGKILL")), 0.1),
    Fault("speaking", (Injection("tts_kokoro", "SIGKILL"), Injection("gateway", "SIGKILL")), 0.1),
]


async def test_no_turn_is_lost(stack):
    assert {injection.target for fault in FAULTS for injection in fault.injections} == set(
        stack.services()
    )
    verdicts = [verdict async for verdict in turns.run(stack, FAULTS, speed=8)]
    assert [(verdict.fault, verdict.wrong) for verdict in verdicts if verdict.wrong] == []
    assert verdicts[0].frozen_s
