"""Builds the systemd unit or launchd agent that starts a home at boot."""

import os
import plistlib
import sys
from dataclasses import dataclass
from pathlib import Path

from common.runtime.errors import UserError
from common.storage.home import APP, Home

Command = tuple[str, ...]

# Copied from the owner's shell, so that the services find the same programs and folders.
_INHERITED = ("PATH", "LD_LIBRARY_PATH", "HF_ENDPOINT")
_INHERITED_PREFIXES = ("INGLENOOK_", "XDG_")
_LOGIN_SESSION_PREFIXES = ("XDG_SESSION_", "XDG_RUNTIME_", "XDG_SEAT", "XDG_VTNR", "XDG_CURRENT_")

_UNIT = """\
# Written by `inglenook service install`.
[Unit]
Description=Inglenook, a family voice assistant
{after}StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart={command}
{environment}
# 130 is `inglenook down` while it is still starting.
SuccessExitStatus=130
Restart=on-failure
RestartSec=5
# `up` stops the services itself. Whatever is left after that is killed.
KillMode=mixed
TimeoutStopSec=45
# One process that runs out of memory is the watchdog's business, and must not stop the rest.
OOMPolicy=continue
NoNewPrivileges=yes
# The command line finds the services through /tmp, so that must not be private.
PrivateTmp=no

[Install]
WantedBy={target}
"""
_AFTER_NETWORK = "Wants=network-online.target\nAfter=network-online.target\n"


@dataclass(frozen=True)
class BootFile:
    """A unit or agent file, with the commands that enable, start and disable it."""

    path: Path
    text: str
    enable: tuple[Command, ...]
    start: tuple[Command, ...]
    disable: tuple[Command, ...]


def boot_file(home: Home) -> BootFile:
    return launchd_agent(home) if sys.platform == "darwin" else systemd_unit(home)


def systemd_unit(home: Home) -> BootFile:
    """Returns a user unit, which needs no sudo, or a system unit for root."""
    is_root, name = os.getuid() == 0, f"{_name(home)}.service"
    settings = (f"Environment={_quoted(f'{key}={value}')}" for key, value in _environment(home))
    text = _UNIT.format(
        after=_AFTER_NETWORK if is_root else "",
        command=" ".join(map(_quoted, _command())),
        environment="\n".join(settings),
        target="multi-user.target" if is_root else "default.target",
    )
    folder = Path("/etc/systemd/system") if is_root else Path.home() / ".config/systemd/user"
    ctl = ("systemctl",) if is_root else ("systemctl", "--user")
    linger = () if is_root else (("loginctl", "enable-linger"),)  # start without a login
    return BootFile(
        folder / name,
        text,
        enable=((*ctl, "daemon-reload"), (*ctl, "enable", name), *linger),
        start=((*ctl, "start", name),),
        disable=((*ctl, "disable", "--now", name),),
    )


def launchd_agent(home: Home) -> BootFile:
    label, domain = _name(home), f"gui/{os.getuid()}"
    path = Path.home() / "Library/LaunchAgents" / f"{label}.plist"
    agent = {
        "Label": label,
        "ProgramArguments": _command(),
        "EnvironmentVariables": dict(_environment(home)),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ExitTimeOut": 45,
        "ProcessType": "Interactive",  # otherwise macOS keeps it on the slow cores
    }
    return BootFile(
        path,
        plistlib.dumps(agent).decode(),
        enable=(("launchctl", "enable", f"{domain}/{label}"),),
        start=(("launchctl", "bootstrap", domain, str(path)),),
        disable=(("launchctl", "bootout", f"{domain}/{label}"),),
    )


def _name(home: Home) -> str:
    return f"{APP}-{home.id}" if "INGLENOOK_HOME" in home.as_env() else APP


def _command() -> list[str]:
    # A sign-in address must not end up in the system's log.
    return [sys.executable, "-P", "-m", APP, "up", "--no-link"]


def _environment(home: Home) -> list[tuple[str, str]]:
    inherited = {
        key: value
        for key, value in os.environ.items()
        if key in _INHERITED or key.startswith(_INHERITED_PREFIXES)
        if not key.startswith(_LOGIN_SESSION_PREFIXES)
    }
    if secret := next((key for key in inherited if key.upper().endswith("API_KEY")), None):
        raise UserError(f"Any user could read {secret} in a service. Move it to config.toml.")
    return sorted((inherited | home.as_env()).items())


def _quoted(word: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        word = word.replace(plain, escaped)
    return f'"{word}"'
