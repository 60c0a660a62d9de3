"""Writes `supervisord.conf` for a home."""

import os
import shlex
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from common.config.settings import Config
from common.config.types import ServiceSection
from common.registry import SERVICES
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.environments import can_run_services
from deploy.gpu.plan import GpuPlan

# Paths go through %(here)s and a link to the logs, so no character in a home's path can break them.
_HEADER = """\
; Written by `inglenook up`, and replaced at every start.
[supervisord]
nodaemon = true
silent = true
umask = 077
logfile = %(here)s/logs/supervisord.log
logfile_maxbytes = 1MB
logfile_backups = 1
pidfile = %(here)s/supervisord.pid
childlogdir = %(here)s
environment = {settings}

[unix_http_server]
file = %(here)s/supervisord.sock

[supervisorctl]
serverurl = unix://%(here)s/supervisord.sock

[rpcinterface:supervisor]
supervisor.rpcinterface_factory = supervisor.rpcinterface:make_main_rpcinterface
"""

# startsecs = 0 keeps supervisord from ever giving a service up as FATAL.
_PROGRAM = """
[program:{name}]
command = {launcher} %(here)s/{crash_count} %(here)s/{hold} {python} -m {package}.{name}
environment = {environment}
autostart = {autostart}
autorestart = true
startsecs = 0
stopwaitsecs = 3
stopasgroup = true
redirect_stderr = true
stdout_logfile = %(here)s/logs/{name}.log
stdout_logfile_maxbytes = 5MB
stdout_logfile_backups = 2
"""


def config_file(home: Home) -> Path:
    return home.runtime / "supervisord.conf"


def crash_count_file(home: Home, service: str) -> Path:
    """Returns the file in which `launch` counts the starts of a service that keeps crashing."""
    return home.runtime / f"{service}.streak"


def reset_crash_count(home: Home, service: str) -> None:
    crash_count_file(home, service).unlink(missing_ok=True)


def environment(visible_gpus: str) -> dict[str, str]:
    """Returns the environment variables that each service starts with."""
    return {
        # glibc gives back free memory from its first arena only, and each other may keep 64 MB.
        "MALLOC_ARENA_MAX": "1",
        # NumPy's threads spin after each product, on the cores that a model needs next.
        "OPENBLAS_NUM_THREADS": "1",
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID",
        "CUDA_VISIBLE_DEVICES": visible_gpus,
    }


def write_config(home: Home, config: Config, plan: GpuPlan, held_back: Collection[str]) -> None:
    """Writes the file. Services in `held_back` are defined, but not started automatically."""
    programs = [
        _PROGRAM.format(
            name=name,
            package=SERVICES[name].package,
            launcher=f"{_quoted(sys.executable)} -m deploy.supervisor.launch",
            crash_count=crash_count_file(home, name).name,
            hold=home.hold_file(name).name,
            python=_quoted(_python(home, name, section)),
            environment=_assignments(environment(plan.placements[name].visible_devices)),
            autostart=name not in held_back,
        )
        for name, section in config.services.items()
    ]
    home.logs.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home.runtime / "logs").symlink_to(home.logs)
    settings = {
        f"INGLENOOK_{name}__{key}".upper(): value for (name, key), value in plan.settings.items()
    }
    header = _HEADER.format(settings=_assignments(settings))
    config_file(home).write_text(header + "".join(programs), encoding="utf-8")
    home.plan_warnings_file.write_text("\n".join(plan.warnings), encoding="utf-8")


def _assignments(variables: Mapping[str, str]) -> str:
    return ",".join(f'{name}="{value}"' for name, value in variables.items())


def _quoted(path: str) -> str:
    return shlex.quote(path).replace("%", "%%")


def _python(home: Home, name: str, section: ServiceSection) -> str:
    if not section.python:
        return sys.executable
    python = home.resolve(section.python)
    if SERVICES[name].environment:
        # If its environment is broken, our own Python keeps the service up to report that.
        return str(python) if can_run_services(python) else sys.executable
    if not (python.is_file() and os.access(python, os.X_OK)):
        raise UserError(
            f"{name}.python is {python}, which is not a program. "
            "Give the path of a Python that has Inglenook installed."
        )
    return str(python)
