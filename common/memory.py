"""Giving memory back to the system."""

import ctypes


def release_free_memory() -> None:
    """glibc keeps what an inference freed, often hundreds of megabytes. Other allocators do not."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
