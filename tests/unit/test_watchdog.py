"""The watchdog's verdicts on a virtual clock, and the pause in a crash loop."""

import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from common.messages.worker import Heartbeat
from deploy.supervisor.launch import pause_s
from deploy.watchdog.liveness import LivenessCheck, WatchdogTimeouts
from deploy.watchdog.monitor import ServiceMonitor


def verdict(*, ready=True, beats=True, stalls=False, cpu=0.0, stopped=False, waiting=False):
    """When a process that takes to behaving so is first faulted, and for what."""
    liveness = LivenessCheck(0, WatchdogTimeouts())
    for tick in range(7000):
        now = tick / 10
        if ready and (tick == 0 or (beats and tick % 5 == 0)):
            beat = Heartbeat(service="a", pid=1, jobs=1, stalled_s=now if stalls else 0)
            liveness.on_heartbeat(beat, now)
        liveness.on_sample(now, cpu * now, stopped=stopped, waiting=waiting)
        if fault := liveness.fault(now):
            return round(now), fault
    return None


@pytest.mark.parametrize(
    ("behaviour", "expected"),
    [
        ({}, None),
        ({"cpu": 2}, None),
        ({"beats": False, "stopped": True}, (2, "froze")),
        ({"beats": False, "stopped": True, "waiting": True}, (2, "froze")),
        ({"beats": False}, (2, "froze")),
        ({"stalls": True, "cpu": 0.002}, (2, "froze")),
        ({"beats": False, "cpu": 1}, (5, "made no progress for 5 s")),
        ({"stalls": True, "cpu": 0.1}, (20, "made no progress for 20 s")),
        ({"stalls": True, "waiting": True}, (20, "made no progress for 20 s")),
        ({"ready": False, "stopped": True}, (2, "froze")),
        ({"ready": False}, (30, "hung while it was loading")),
        ({"ready": False, "cpu": 1}, (600, "hung while it was loading")),
    ],
)
def test_a_hang_is_told_from_slow_work(behaviour, expected):
    assert verdict(**behaviour) == expected


def test_a_crash_loop_slows_down_and_never_stops():
    assert [pause_s(starts) for starts in (*range(9), 10_000)] == [0, 0, 0, 1, 2, 4, 8, 16, 20, 20]


def launch(streak, hold="none"):
    command = [
        sys.executable,
        "-m",
        "deploy.supervisor.launch",
        streak,
        hold,
        sys.executable,
        "-c",
        "exit(7)",
    ]
    return subprocess.Popen(command, stdin=subprocess.PIPE)


def test_a_start_is_held_back_only_while_its_hold_is_renewed(tmp_path):
    (hold := tmp_path / "hold").touch()
    with launch(tmp_path / "streak", hold) as process:
        for _ in range(20):
            hold.touch()
            time.sleep(0.05)
        assert process.poll() is None
        assert process.wait(5) == 7


@pytest.mark.parametrize(("ending", "code"), [("streak", 7), ("supervisord", 1)])
def test_a_pause_ends_with_the_streak_or_with_supervisord(tmp_path, ending, code):
    (streak := tmp_path / "streak").write_bytes(bytes(9))
    with launch(streak) as process:
        time.sleep(1)
        assert process.poll() is None
        streak.unlink() if ending == "streak" else process.stdin.close()
        assert process.wait(5) == code


async def test_loading_a_voice_is_not_taken_for_a_leak(home, monkeypatch):
    monitor, growth = ServiceMonitor(home, "tts_rvc", False, lambda: 0, WatchdogTimeouts()), []
    memory = SimpleNamespace(rss=0)
    monitor._process = SimpleNamespace(pid=1, memory_info=lambda: memory)

    async def heartbeats(*_):
        for memory.rss, loads in ((100, 0), (900, 1), (950, 1)):
            yield Heartbeat(service="tts_rvc", pid=1, jobs=0, stalled_s=0, loads=loads)
            growth.append(monitor.growth_bytes)

    monkeypatch.setattr("deploy.watchdog.monitor.heartbeats", heartbeats)
    await monitor.receive_heartbeats()
    assert growth == [0, 0, 50]
