"""Checks the machine: its Python, disks, memory, ports and GPUs."""

import os
import platform
import shutil
import subprocess
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import psutil
from packaging.requirements import Requirement

from common.config.settings import Config
from common.network.server import listen
from common.registry import SERVICES
from common.runtime.errors import UserError
from common.runtime.extras import install_advice
from common.runtime.process_record import ProcessRecord
from common.storage.home import APP, Home
from deploy.environments import can_run_services, python_of
from deploy.gpu.plan import GpuPlan
from inglenook.doctor.finding import Finding, State
from inglenook.subprocess_errors import failure_cause

_GB = 1e9
_MIN_DISK_GB, _ADVISED_DISK_GB = 0.2, 2.0
_MIN_MEMORY_GB = 2.5  # with the smallest language model
_SPARE_MEMORY_GB = 0.3
_TRIAL_TIMEOUT_S = 120
_TORCH_TRIAL = "import torch; (torch.ones(8, 8).cuda() @ torch.ones(8, 8).cuda()).cpu()"
_STT_TRIAL = (
    "import ctranslate2; from services.stt.cublas import load_cublas; load_cublas(); "
    "assert ctranslate2.get_cuda_device_count(), 'no CUDA device'"
)


def check_python(home: Home, config: Config) -> Iterator[Finding]:
    needed = [one for one in map(Requirement, metadata.requires(APP) or []) if not one.marker]
    if unmet := [str(one) for one in needed if not _is_met(one)]:
        fix = "Run `make install`, or install Inglenook again."
        yield Finding("python", "failed", f"It lacks {', '.join(unmet)}. {fix}")
    else:
        yield Finding("python", "ok", f"{platform.python_version()}, with every library.")
    for name, section in config.services.items():
        if section.python and not can_run_services(home.resolve(section.python)):
            fix = _install_advice(name) or "Correct that key, or remove it."
            yield Finding("python", "failed", f"{name}.python cannot run Inglenook. {fix}")


def check_disk(home: Home) -> Iterator[Finding]:
    folders = [_nearest_existing(one) for one in (home.data, home.logs, home.models, home.runtime)]
    for folder in dict.fromkeys(folders):
        if not os.access(folder, os.W_OK):
            yield Finding("disk", "failed", f"{folder} cannot be written. Give it to this user.")
    for folder in {one.stat().st_dev: one for one in reversed(folders)}.values():
        free_gb = shutil.disk_usage(folder).free / _GB
        detail = f"{free_gb:,.1f} GB is free at {folder}."
        if free_gb >= _ADVISED_DISK_GB:
            yield Finding("disk", "ok", detail)
        else:
            state: State = "failed" if free_gb < _MIN_DISK_GB else "warning"
            yield Finding("disk", state, f"{detail} Free at least {_ADVISED_DISK_GB:g} GB.")


def check_memory(*, is_running: bool) -> Iterator[Finding]:
    memory = psutil.virtual_memory()
    total_gb, free_gb = memory.total / _GB, memory.available / _GB
    detail = f"{free_gb:.1f} of {total_gb:.1f} GB is available."
    if total_gb < _MIN_MEMORY_GB:
        fix = f"It needs {_MIN_MEMORY_GB} GB. Add memory, or use a larger machine."
        yield Finding("memory", "failed", f"{detail} {fix}")
    elif free_gb < (_SPARE_MEMORY_GB if is_running else _MIN_MEMORY_GB):
        fix = 'Close other programs, or set llm.profile = "tiny".'
        yield Finding("memory", "warning", f"{detail} {fix}")
    else:
        yield Finding("memory", "ok", detail)


def check_ports(home: Home, config: Config) -> Iterator[Finding]:
    """Checks that each port is free, unless its own service is already running on it."""
    ports = [
        ("gateway", "gateway.http_port", config.gateway.http_port),
        ("gateway", "gateway.https_port", config.gateway.https_port),
        ("host", "host.port", config.host.port),
    ]
    if config.bridge.wyoming:
        ports.append(("bridge", "bridge.wyoming_port", config.bridge.wyoming_port))
    fine = []
    for service, key, port in ports:
        if service in config.services:
            try:
                if not _is_serving(home, service):
                    listen("127.0.0.1", port, key).close()
                fine.append(f"{key} is {port}")
            except UserError as error:
                yield Finding("ports", "failed", str(error))
    if fine:
        yield Finding("ports", "ok", f"{', '.join(fine)}.")


def check_gpus(home: Home, config: Config, plan: GpuPlan) -> Iterator[Finding]:
    for gpu in plan.gpus:
        yield Finding("gpu", "ok", f"Card {gpu.index} is {gpu.name}, with {gpu.total_mb:,} MB.")
    if not plan.gpus and _has_nvidia_hardware():
        fix = "Install its driver, or reboot if that has just been upgraded."
        yield Finding("gpu", "warning", f"An NVIDIA card is fitted, but does not answer. {fix}")
    elif not plan.gpus:
        yield Finding("gpu", "ok", "There is no NVIDIA card, so everything runs on the CPU.")
    yield from (Finding("gpu", "warning", warning) for warning in plan.warnings)
    for name, placement in plan.placements.items():
        if placement.on_gpu and name != "llm":  # the plan has already asked its server
            yield _try_gpu(home, config, name, placement.visible_devices)


def _try_gpu(home: Home, config: Config, name: str, gpu: str) -> Finding:
    python = str(python_of(home, config.services[name]))
    command = [python, "-P", "-c", _STT_TRIAL if name == "stt" else _TORCH_TRIAL]
    env = os.environ | {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_VISIBLE_DEVICES": gpu}
    try:
        done = subprocess.run(
            command, env=env, capture_output=True, text=True, timeout=_TRIAL_TIMEOUT_S, check=False
        )
        if not done.returncode:
            return Finding("gpu", "ok", f"{name} has its libraries for card {gpu}.")
        cause = failure_cause(done, is_python=True)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = type(error).__name__
    fix = _install_advice(name) or 'Run `pip install ".[cuda]"` in the clone.'
    other = f'Or upgrade the driver, or set {name}.gpu = "cpu".'
    return Finding("gpu", "failed", f"{name} cannot use card {gpu} ({cause}). {fix} {other}")


def _install_advice(service: str) -> str | None:
    environment = SERVICES[service].environment
    return install_advice(environment.name) if environment else None


def _is_serving(home: Home, service: str) -> bool:
    is_running = bool(ProcessRecord.read(home, service).process())
    return is_running and (home.runtime / f"{service}.requests").exists()


def _has_nvidia_hardware() -> bool:
    vendors = Path("/sys/bus/pci/devices").glob("*/vendor")
    return any(
        one.read_text() == "0x10de\n" and one.with_name("class").read_text().startswith("0x03")
        for one in vendors
    )


def _is_met(requirement: Requirement) -> bool:
    try:
        return requirement.specifier.contains(metadata.version(requirement.name), prereleases=True)
    except metadata.PackageNotFoundError:
        return False


def _nearest_existing(folder: Path) -> Path:
    return next(one for one in (folder, *folder.parents) if one.exists())
