"""What is in this machine: NVIDIA's cards, and whether the LLM server can use one."""

import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pynvml

_MB = 1_000_000
_ASK_S = 60
_LIST_DEVICES = "import xllamacpp\nfor one in xllamacpp.get_device_info(): print(one['name'] + ':')"


@dataclass(frozen=True)
class Card:
    index: int  # in PCI order, as CUDA is told to count
    uuid: str
    name: str
    total_mb: int
    used_mb: int
    used_mb_by_pid: dict[int, int] = field(default_factory=dict, compare=False)


def find_cards() -> list[Card]:
    """None with no driver, or with one that needs a reboot."""
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError:
        return []
    cards = []
    for index in range(pynvml.nvmlDeviceGetCount()):
        with suppress(pynvml.NVMLError):  # one that has fallen off the bus
            cards.append(_read(index))
    pynvml.nvmlShutdown()
    return cards


def _read(index: int) -> Card:
    handle = pynvml.nvmlDeviceGetHandleByIndex(index)
    memory, processes = pynvml.nvmlDeviceGetMemoryInfo(handle), []
    with suppress(pynvml.NVMLError):  # WSL2 does not list them
        processes = pynvml.nvmlDeviceGetComputeRunningProcesses(handle)
    return Card(
        index=index,
        uuid=pynvml.nvmlDeviceGetUUID(handle),
        name=pynvml.nvmlDeviceGetName(handle),
        total_mb=memory.total // _MB,
        used_mb=memory.used // _MB,
        used_mb_by_pid={
            one.pid: one.usedGpuMemory // _MB for one in processes if one.usedGpuMemory
        },
    )


def llm_has_cuda(python: Path) -> bool:
    """A CPU build takes a request for the card without a word, and would get too large a model."""
    program = shutil.which("llama-server")
    command = [program, "--list-devices"] if program else [str(python), "-c", _LIST_DEVICES]
    try:
        listed = subprocess.run(command, capture_output=True, timeout=_ASK_S, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return bool(re.search(rb"\bCUDA\d+:", listed.stdout))
