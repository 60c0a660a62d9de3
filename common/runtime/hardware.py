"""Detects this machine's cores and CPU features."""

import os
import platform
import re
from pathlib import Path
from typing import Literal

import psutil

Profile = Literal["tiny", "light", "strong", "large"]  # the classes of language model

_CPU_INFO = Path("/proc/cpuinfo")

# One short inference gains little from more threads, and other stages want the cores.
_MAX_THREADS = 4


def cores() -> int:
    physical = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        return min(physical, len(os.sched_getaffinity(0)))
    return physical


def inference_threads() -> int:
    return min(cores(), _MAX_THREADS)


def has_metal() -> bool:
    return (platform.system(), platform.machine()) == ("Darwin", "arm64")


def lacks_avx2() -> bool:
    """Whether this is an x86 processor without AVX2."""
    is_x86 = platform.machine() == "x86_64" and _CPU_INFO.exists()
    return is_x86 and not re.search(r"\bavx2\b", _CPU_INFO.read_text())
