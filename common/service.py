"""The life of a service's process, and the record of it that `status` reads."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from pydantic import BaseModel

from common.config import Config, load_config
from common.errors import UserError
from common.files import write_atomically
from common.home import Home
from common.logs import log_as_json

log = logging.getLogger(__name__)

_BIRTH_SLACK_S = 2  # the boot time is known only to the second


class Record(BaseModel):
    """What a service leaves in the runtime folder. It outlasts each of its processes."""

    starts: int = 0
    pid: int = 0
    born: float = 0.0  # tells the process from a later one with the same pid
    device: str | None = None
    model: str | None = None
    url: str | None = None
    error: str | None = None

    @classmethod
    def read(cls, home: Home, service: str) -> "Record":
        try:
            return cls.model_validate_json(_record_file(home, service).read_bytes())
        except FileNotFoundError:
            return cls()

    @classmethod
    def begin(cls, home: Home, service: str, pid: int | None = None) -> None:
        """Notes a new process for `service`: this one, unless `pid` is given."""
        process = psutil.Process(pid)
        starts = cls.read(home, service).starts + 1
        _amend(home, service, starts=starts, pid=process.pid, born=_birth(process))

    def process(self) -> psutil.Process | None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.pid) if self.pid else None
            if process and abs(_birth(process) - self.born) < _BIRTH_SLACK_S and is_alive(process):
                return process
        return None


def is_alive(process: psutil.Process) -> bool:
    """A zombie is not, though it stays listed until its parent asks after it."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _birth(process: psutil.Process) -> float:
    # Counted from boot, so that it stays the same when the wall clock is set.
    return process.create_time() - psutil.boot_time()


@dataclass(frozen=True)
class Service:
    name: str
    home: Home
    config: Config

    def report(self, *, device: str = "cpu", model: str | None, url: str | None = None) -> None:
        _amend(self.home, self.name, device=device, model=model, url=url)


def run_service(name: str, main: Callable[[Service], None]) -> None:
    """Runs `main` as the whole of this process."""
    os.environ["HF_HUB_OFFLINE"] = "1"
    os.umask(0o077)
    log_as_json(name)
    if "SUPERVISOR_ENABLED" in os.environ:
        threading.Thread(target=_exit_with_supervisord, daemon=True).start()
    home = Home.from_env()
    home.runtime.mkdir(exist_ok=True)
    Record.begin(home, name)
    try:
        main(Service(name, home, load_config(home.config_file)))
    except UserError as error:
        log.error(str(error))
        _amend(home, name, error=str(error))
        sys.exit(1)
    except Exception as error:
        log.exception("crashed")
        _amend(home, name, error=f"{name} crashed: {error!r}. See `inglenook logs {name}`.")
        sys.exit(1)


def _exit_with_supervisord() -> None:
    # supervisord holds the other end of stdin, so the pipe ends when it does.
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(1)


def _record_file(home: Home, service: str) -> Path:
    return home.runtime / f"{service}.json"


def _amend(home: Home, service: str, **changes: object) -> None:
    record = Record.read(home, service).model_copy(update=changes)
    write_atomically(_record_file(home, service), record.model_dump_json())
