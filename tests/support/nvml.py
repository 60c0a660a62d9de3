"""NVML's answers for cards that this machine lacks. As a program, it is the CLI with those cards.

The names and sizes are those that `nvidia-smi` lists for these cards. The UUIDs are made up.
"""

import os
from types import SimpleNamespace

import pynvml

MIB = {
    "RTX 5060 Ti": 16311,
    "RTX 4060 Ti": 16380,
    "RTX 3060": 12288,
    "RTX 3070": 8192,
    "RTX 3090": 24576,
    "GTX 1650": 4096,
}


def uuid(index):
    return f"GPU-{index:x}d3c01e2-7a4b-9c1d-55e0-0a1b2c3d4e5f"


def answer_with(set_attribute, names, used_mib=None):
    """`used_mib` is what each pid holds on the first card."""

    def memory(index):
        used = sum((used_mib or {}).values()) if index == 0 else 0
        return pynvml.c_nvmlMemory_t(total=MIB[names[index]] << 20, used=used << 20)

    def processes(index):
        held = (used_mib or {}).items() if index == 0 else []
        return [SimpleNamespace(pid=pid, usedGpuMemory=mib << 20) for pid, mib in held]

    answers = {
        "nvmlInit": lambda: None,
        "nvmlShutdown": lambda: None,
        "nvmlDeviceGetCount": lambda: len(names),
        "nvmlDeviceGetHandleByIndex": lambda index: index,
        "nvmlDeviceGetName": lambda index: f"NVIDIA GeForce {names[index]}",
        "nvmlDeviceGetUUID": uuid,
        "nvmlDeviceGetMemoryInfo": memory,
        "nvmlDeviceGetComputeRunningProcesses": processes,
    }
    for name, answer in answers.items():
        set_attribute(pynvml, name, answer)


if __name__ == "__main__":
    from inglenook.cli import main

    answer_with(setattr, os.environ["CARDS"].split(","))
    main()
