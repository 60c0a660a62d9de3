"""Runs one home's services under the real supervisord, through the command line."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing
from typing import Any, Self

import psutil

from common.bus.requester import Requester
from common.messages.gateway import TryVoice, VoiceTried
from common.runtime.process_record import ProcessRecord, is_alive
from common.storage.home import Home
from deploy.supervisor.config import config_file
from deploy.supervisor.status import read_status
from inglenook import Client
from services.gateway.auth.devices import Devices

COMMAND = [sys.executable, "-m", "inglenook"]

_POLL_S = 0.1
_VOICE_TRIAL_S = 120


class Stack:
    """One home's services. As a context manager, it stops whatever was started in the home."""

    def __init__(self, home: Home, env: Mapping[str, str] = os.environ) -> None:
        self.home = home
        self.env = {**env, **home.as_env()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.run("down")

    def run(
        self, *arguments: object, typed: str = "", **env: str
    ) -> subprocess.CompletedProcess[str]:
        """Runs `inglenook` with these arguments, and `typed` as its input."""
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env | env, input=typed, capture_output=True, text=True
        )

    def json(self, *arguments: object) -> list[Any]:
        """The JSON lines of a command that must succeed."""
        done = self.run(*arguments, "--json")
        if done.returncode:
            raise RuntimeError(f"`inglenook {arguments[0]}` failed. {done.stderr}")
        sys.stderr.write(done.stderr)  # its warnings
        return [json.loads(line) for line in done.stdout.splitlines()]

    def ctl(self, *arguments: str) -> None:
        """supervisorctl itself, which starts far sooner than `inglenook ctl`."""
        command = [sys.executable, "-m", "supervisor.supervisorctl", "-c"]
        subprocess.run(
            [*command, config_file(self.home), *arguments], check=True, stdout=subprocess.DEVNULL
        )

    def up(self) -> Self:
        (started,) = self.json("up", "--detach")
        self.url: str = started["url"]
        self.sign_in: str = started["sign_in"]
        self.token = new_token(self.home, "test")
        return self

    def client(self, **options: Any) -> Client:
        return Client(self.url, self.token, **options)

    def record(self, service: str) -> ProcessRecord:
        return ProcessRecord.read(self.home, service)

    def process(self, service: str) -> psutil.Process | None:
        return self.record(service).process()

    def processes(self) -> list[psutil.Process]:
        """Every live process that was started for this home."""
        mine = self.env["INGLENOOK_HOME"]
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("INGLENOOK_HOME") == mine and is_alive(process)
        ]


def new_token(home: Home, name: str) -> str:
    with closing(Devices(home)) as devices:
        return devices.add(name)


async def all_ready(home: Home) -> dict[str, int | None]:
    """Waits for every service, and returns their pids."""
    while True:
        services = (await read_status(home)).services
        if all(service.state == "ready" for service in services.values()):
            return {name: service.pid for name, service in services.items()}
        await asyncio.sleep(_POLL_S)


async def restore_voices(home: Home) -> None:
    """Retests the voice backends, so that the next fault finds them all in use."""
    async with Requester(home, "gateway") as gateway:
        await gateway.call(TryVoice(deadline_s=_VOICE_TRIAL_S), VoiceTried)
