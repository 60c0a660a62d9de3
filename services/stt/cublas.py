"""Loads pip's copy of cuBLAS, since CTranslate2 looks only on the system's library path."""

import ctypes
import importlib.metadata
import sys
from contextlib import suppress

_LIBRARIES = ("libcublasLt.so.12", "libcublas.so.12")  # the second needs the first


def load_cublas() -> None:
    with suppress(importlib.metadata.PackageNotFoundError):
        package = importlib.metadata.distribution("nvidia-cublas-cu12")
        for name in _LIBRARIES:
            ctypes.CDLL(str(package.locate_file(f"nvidia/cublas/lib/{name}")), ctypes.RTLD_GLOBAL)
    try:
        ctypes.CDLL(_LIBRARIES[-1])
    except OSError:
        command = f"{sys.executable} -m pip install nvidia-cublas-cu12"
        raise OSError(f"cuBLAS 12 is missing, and `{command}` installs it") from None
