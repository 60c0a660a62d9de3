"""Finds this machine's NVIDIA GPUs, and checks whether the LLM server can use one."""

import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pynvml

_MB = 1_000_000
_LIST_TIMEOUT_S = 60
_LIST_DEVICES = "import xllamacpp\nfor one in xllamacpp.get_device_info(): print(one['name'] + ':')"


@dataclass(frozen=True)
class Gpu:
    """One NVIDIA GPU, and its memory use."""

    index: int  # in PCI order, to match CUDA_DEVICE_ORDER
    uuid: str
    name: str
    total_mb: int
    used_mb: int
    used_mb_by_pid: dict[int, int] = field(default_factory=dict, compare=False)


def find_gpus() -> list[Gpu]:
    """Returns an empty list if there is no driver, or the driver needs a reboot."""
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError:
        return []
    gpus = []
    for index in range(pynvml.nvmlDeviceGetCount()):
        with suppress(pynvml.NVMLError):  # a GPU that no longer responds
            gpus.append(_read(index))
    pynvml.nvmlShutdown()
    return gpus


def _read(index: int) -> Gpu:
    handle = pynvml.nvmlDeviceGetHandleByIndex(index)
    memory, processes = pynvml.nvmlDeviceGetMemoryInfo(handle), []
    with suppress(pynvml.NVMLError):  # WSL2 does not list them
        processes = pynvml.nvmlDeviceGetComputeRunningProcesses(handle)
    by_pid = {one.pid: one.usedGpuMemory // _MB for one in processes if one.usedGpuMemory}
    uuid, name = pynvml.nvmlDeviceGetUUID(handle), pynvml.nvmlDeviceGetName(handle)
    return Gpu(index, uuid, name, memory.total // _MB, memory.used // _MB, by_pid)


def llm_has_cuda(python: Path) -> bool:
    """Asks the server for its devices, because a CPU-only build silently ignores GPU options."""
    program = shutil.which("llama-server")
    command = [program, "--list-devices"] if program else [str(python), "-c", _LIST_DEVICES]
    try:
        listed = subprocess.run(command, capture_output=True, timeout=_LIST_TIMEOUT_S, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return bool(re.search(rb"\bCUDA\d+:", listed.stdout))
