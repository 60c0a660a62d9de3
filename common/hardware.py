"""What this machine can run."""

import os
from typing import Literal

import psutil

Profile = Literal["light", "strong", "large"]

# Below these, a model of four billion parameters writes more slowly than a voice speaks.
_STRONG_CORES = 8
_STRONG_MEMORY_BYTES = 12e9

# One short inference gains little from more threads, and other stages want the cores.
_MAX_THREADS = 4


def cores() -> int:
    physical = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        return min(physical, len(os.sched_getaffinity(0)))
    return physical


def inference_threads() -> int:
    return min(cores(), _MAX_THREADS)


def profile(*, on_gpu: bool) -> Profile:
    """The class of model that suits a service, if nothing is known of its card."""
    roomy = cores() >= _STRONG_CORES and psutil.virtual_memory().total >= _STRONG_MEMORY_BYTES
    return "strong" if roomy or on_gpu else "light"
