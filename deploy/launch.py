"""What supervisord runs for each service: a pause if it keeps crashing, and then the service.

    python -m deploy.launch STREAK_FILE HOLD_FILE PROGRAM [ARGUMENT...]

supervisord respawns too quickly for another process to step in, so the pause is taken here. The
file has a byte for each start, and the watchdog deletes it once the service has proved itself.
A service that no one is waiting for also holds back while HOLD_FILE is being touched.
This is on the path of every recovery, so it imports nothing of ours.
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

_FREE_STARTS = 3
_LONGEST_PAUSE_S = 20
_STREAK_LAPSES_S = 120  # for when there is no watchdog to end it
_LONGEST_HOLD_S = 8  # with the longest pause, still less than the watchdog takes for a hang
_HOLD_LAPSES_S = 0.6
_PR_SET_PDEATHSIG = 1


def pause_s(starts: int) -> int:
    """The wait that follows `starts` starts that came to nothing."""
    return 0 if starts < _FREE_STARTS else min(1 << (starts - _FREE_STARTS), _LONGEST_PAUSE_S)


def _count_start(streak: Path) -> int:
    with suppress(OSError), streak.open("ab", buffering=0) as file:  # a full disk costs the pause
        before = streak.stat()
        starts = before.st_size if time.time() - before.st_mtime < _STREAK_LAPSES_S else 0
        file.truncate(starts + 1)
        return starts
    return 0


def _is_fresh(hold: Path) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - hold.stat().st_mtime < _HOLD_LAPSES_S
    return False


def _rest(seconds: float, has_cause: Callable[[], bool]) -> None:
    until = time.monotonic() + seconds
    while time.monotonic() < until and has_cause():
        # supervisord holds the other end of stdin, so the pipe ends when it does.
        if select.select([0], [], [], 0.1)[0] and not os.read(0, 1024):
            sys.exit(1)


def main(streak: str, hold: str, *command: str) -> None:
    # On Linux this ends even a hung process, or a `llama-server`, when supervisord dies.
    if prctl := getattr(ctypes.CDLL(None), "prctl", None):
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    _rest(pause_s(_count_start(Path(streak))), Path(streak).exists)
    _rest(_LONGEST_HOLD_S, lambda: _is_fresh(Path(hold)))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
