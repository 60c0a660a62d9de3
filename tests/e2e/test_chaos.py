"""Each process of a real home, killed or frozen in the middle of a spoken turn."""

from harness.chaos import turns
from harness.chaos.faults import Blow, Fault

FAULTS = [
    Fault("listening", (Blow("vad", "SIGKILL"), Blow("tts_piper", "SIGSTOP")), 0.5),
    Fault("transcribing", (Blow("stt", "SIGKILL"), Blow("watchdog", "SIGKILL")), 0.1),
    Fault("thinking", (Blow("llm", "SIGKILL"), Blow("brain", "SIGKILL")), 0.1),
    Fault("speaking", (Blow("tts_kokoro", "SIGKILL"), Blow("gateway", "SIGKILL")), 0.1),
]


async def test_no_turn_is_lost(stack):
    assert {blow.target for fault in FAULTS for blow in fault.blows} == set(stack.services())
    verdicts = [verdict async for verdict in turns.run(stack, FAULTS, speed=8)]
    assert [(verdict.fault, verdict.wrong) for verdict in verdicts if verdict.wrong] == []
    assert verdicts[0].frozen_s
