"""Recognises out-of-memory errors, and returns free memory to the system."""

import ctypes
import re

# ONNX Runtime, CTranslate2 and CUDA raise errors of their own types, which only the text tells.
_NO_MEMORY = re.compile(
    r"out of memory|bad[ _]alloc|(?:failed|unable) to allocate|can(?:not|'t) allocate"
    r"|alloc_failed|start new thread",
    re.IGNORECASE,
)


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or bool(_NO_MEMORY.search(str(error)))


def release_free_memory() -> None:
    """Makes glibc return what an inference freed, often hundreds of megabytes."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
