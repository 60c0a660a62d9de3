"""Keeps a file about each service's processes in the runtime folder, which outlasts them."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel

from common.storage.files import write_atomically
from common.storage.home import Home

log = logging.getLogger(__name__)

_LOCK_S = 1.0
_BIRTH_SLACK_S = 2  # the boot time is known only to the second


class ProcessRecord(BaseModel):
    """A service's current process, its device and model, and why it last died."""

    starts: int = 0
    pid: int = 0
    previous_pid: int = 0
    born: float = 0.0  # tells the process from a later one with the same pid
    device: str | None = None
    model: str | None = None
    url: str | None = None
    warning: str | None = None  # of the current process
    error: str | None = None
    error_time: str | None = None
    failed_pid: int = 0

    @classmethod
    def read(cls, home: Home, service: str) -> "ProcessRecord":
        try:
            return cls.model_validate_json(_file(home, service).read_bytes())
        except FileNotFoundError:
            return cls()

    @staticmethod
    def begin(home: Home, service: str, pid: int | None = None) -> None:
        """Notes a process for `service`, once: this one, unless `pid` is given."""
        process = psutil.Process(pid)
        born = _birth(process)

        def change(record: ProcessRecord) -> None:
            if record.pid != process.pid:
                record.previous_pid, record.warning = record.pid, None
                record.starts, record.pid, record.born = record.starts + 1, process.pid, born

        _change(home, service, change)

    @staticmethod
    def describe(
        home: Home, service: str, device: str | None, model: str | None, url: str | None
    ) -> None:
        def change(record: ProcessRecord) -> None:
            record.device, record.model, record.url = device, model, url

        _change(home, service, change)

    @staticmethod
    def warn(home: Home, service: str, warning: str | None) -> None:
        _change(home, service, lambda record: setattr(record, "warning", warning))

    @staticmethod
    def fail(home: Home, service: str, pid: int, error: str) -> bool:
        """Records why `pid` died, unless that is known already. Returns whether it was new."""
        is_first = ProcessRecord.read(home, service).failed_pid != pid

        def change(record: ProcessRecord) -> None:
            if record.failed_pid != pid:
                record.failed_pid, record.error = pid, error
                record.error_time = datetime.now().astimezone().isoformat(timespec="seconds")

        _change(home, service, change)
        return is_first

    @property
    def port(self) -> int | None:
        return urlsplit(self.url or "").port

    def process(self) -> psutil.Process | None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.pid) if self.pid else None
            if process and abs(_birth(process) - self.born) < _BIRTH_SLACK_S and is_alive(process):
                return process
        return None


def is_alive(process: psutil.Process) -> bool:
    """Whether the process is running, and is not a zombie."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _birth(process: psutil.Process) -> float:
    # Counted from boot, so that it stays the same when the wall clock is set.
    return process.create_time() - psutil.boot_time()


def _file(home: Home, service: str) -> Path:
    return home.runtime / f"{service}.json"


def _change(home: Home, service: str, change: Callable[[ProcessRecord], None]) -> None:
    """Updates the record. A full disk leaves it as it was, so that a service can still start."""
    try:
        # A service and the watchdog both write it. Neither waits long, as the other may be frozen.
        with suppress(Timeout), FileLock(home.runtime / f"{service}.lock", timeout=_LOCK_S):
            record = ProcessRecord.read(home, service)
            change(record)
            write_atomically(_file(home, service), record.model_dump_json())
    except OSError as error:
        log.warning("the record was not saved", extra={"reason": str(error)})
