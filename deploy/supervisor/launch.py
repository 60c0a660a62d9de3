"""Starts a service for supervisord, after a pause if it keeps crashing.

    python -m deploy.supervisor.launch CRASH_COUNT_FILE HOLD_FILE PROGRAM [ARGUMENT...]

supervisord respawns too quickly for another process to step in, so the backoff is done here.
CRASH_COUNT_FILE has a byte for each start, and the watchdog deletes it once the service is stable.
A low-priority service also waits while HOLD_FILE is being touched. Every restart runs this module,
so it imports nothing of ours.
"""

import ctypes
import os
import select
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_STARTS_WITHOUT_PAUSE = 3
_LONGEST_PAUSE_S = 20
_CRASH_COUNT_EXPIRY_S = 120  # in case there is no watchdog to reset it
_LONGEST_HOLD_S = 8  # plus the longest pause, this is under the watchdog's limit for a hang
_HOLD_EXPIRY_S = 0.6
_PR_SET_PDEATHSIG = 1


def pause_s(starts: int) -> int:
    """Returns how long to wait after this many starts that crashed."""
    doublings = starts - _STARTS_WITHOUT_PAUSE
    return 0 if doublings < 0 else min(1 << doublings, _LONGEST_PAUSE_S)


def _count_start(crash_count: Path) -> int:
    # With a full disk nothing is counted, and there is no pause.
    with suppress(OSError), crash_count.open("ab", buffering=0) as file:
        before = crash_count.stat()
        starts = before.st_size if time.time() - before.st_mtime < _CRASH_COUNT_EXPIRY_S else 0
        file.truncate(starts + 1)
        return starts
    return 0


def _is_fresh(hold: Path) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - hold.stat().st_mtime < _HOLD_EXPIRY_S
    return False


def _sleep_while(seconds: float, condition: Callable[[], bool]) -> None:
    until = time.monotonic() + seconds
    while time.monotonic() < until and condition():
        # supervisord holds the other end of stdin, so the pipe ends when it does.
        if select.select([0], [], [], 0.1)[0] and not os.read(0, 1024):
            sys.exit(1)


def main(crash_count: str, hold: str, *command: str) -> None:
    # On Linux this ends even a hung process, or a `llama-server`, when supervisord dies.
    if prctl := getattr(ctypes.CDLL(None), "prctl", None):
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    _sleep_while(pause_s(_count_start(Path(crash_count))), Path(crash_count).exists)
    _sleep_while(_LONGEST_HOLD_S, lambda: _is_fresh(Path(hold)))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
