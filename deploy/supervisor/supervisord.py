"""Starts, queries and stops the supervisord of one home."""

import fcntl
import http.client
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import xmlrpc.client
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import psutil
from supervisor.xmlrpc import SupervisorTransport

from common.runtime.errors import UserError
from common.runtime.process_record import ProcessRecord, is_alive
from common.storage.home import Home
from deploy.supervisor.config import config_file

_STOP_S = 15
_LOG_TAIL = 4000


class NotRunning(UserError):
    """Raised when supervisord does not answer."""

    def __init__(self) -> None:
        super().__init__("Inglenook is not running. Start it with `inglenook up`.")


class ProcessExit(NamedTuple):
    """How a service's process ended, according to supervisord's log."""

    was_requested: bool
    cause: str


class Supervisord:
    """A client for one home's supervisord, over XML-RPC and signals."""

    def __init__(self, home: Home) -> None:
        self._home = home

    @property
    def process(self) -> psutil.Process | None:
        """Its process, even if it is suspended or has not opened its socket yet."""
        return ProcessRecord.read(self._home, "supervisord").process()

    @contextmanager
    def lock_home(self) -> Iterator[int]:
        """Locks the runtime folder, and clears what a crash left in it.

        `launch` passes the lock to supervisord, so it is held while the home is starting or up.
        """
        self._home.runtime.mkdir(mode=0o700, exist_ok=True)
        lock = os.open(self._home.runtime, os.O_RDONLY)
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UserError(
                    "Inglenook is already running, or starting, in this home. "
                    "See `inglenook status`, or stop it with `inglenook down`."
                ) from None
            self._kill_services()
            # Keep the port and the conversations, so that open pages can reconnect.
            url = ProcessRecord.read(self._home, "gateway").url
            kept = {self._home.journal, self._home.bridge_state}
            for leftover in set(self._home.runtime.iterdir()) - kept:
                if leftover.is_dir() and not leftover.is_symlink():
                    shutil.rmtree(leftover)
                else:
                    leftover.unlink()
            ProcessRecord.describe(self._home, "gateway", None, None, url)
            ProcessRecord.begin(self._home, "up")
            yield lock
        finally:
            os.close(lock)

    def launch(self, lock: int) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "deploy.supervisor.run_supervisord"]
        with (self._home.runtime / "supervisord.err").open("wb") as errors:
            process = subprocess.Popen(
                [*command, "-c", config_file(self._home)],
                cwd=self._home.runtime,  # so that no folder of the owner's shadows a package
                env=os.environ | self._home.as_env(),
                stdin=subprocess.DEVNULL,
                stdout=errors,
                stderr=errors,
                pass_fds=[lock],
                start_new_session=True,
            )
        ProcessRecord.begin(self._home, "supervisord", process.pid)
        return process

    def programs(self) -> dict[str, dict[str, Any]]:
        return {program["name"]: program for program in self._call("getAllProcessInfo")}

    def program(self, name: str) -> dict[str, Any]:
        return dict(self._call("getProcessInfo", name))

    def start(self, name: str) -> None:
        with suppress(xmlrpc.client.Fault):  # `status` tells whether it did start
            self._call("startProcess", name, False)

    def restart(self, name: str) -> None:
        """Kills the service. Stop-then-start would leave it stopped if the caller died between."""
        try:
            self._call("signalProcess", name, "KILL")
        except xmlrpc.client.Fault:  # it is not running
            self.start(name)

    def last_exit(self, name: str) -> ProcessExit | None:
        """Reads supervisord's log, which alone tells a crash from a stop and names the signal."""
        tail = self._call("readLog", -_LOG_TAIL, 0)
        found = re.findall(rf"(exited|stopped): {name} \(([^;)]*)", tail)
        return ProcessExit(found[-1][0] == "stopped", found[-1][1]) if found else None

    def resume(self) -> None:
        """Resumes a suspended supervisord. Killing it instead would end every service."""
        with suppress(psutil.NoSuchProcess):
            if (supervisord := self.process) and supervisord.status() == psutil.STATUS_STOPPED:
                supervisord.resume()

    def require_running(self) -> None:
        self._call("getState")

    def stop(self) -> bool:
        """Leaves no process or socket behind. Returns whether anything was running."""
        supervisord, starter = self.process, ProcessRecord.read(self._home, "up").process()
        if starter and starter.pid != os.getpid():
            _terminate([starter])  # it may still be fetching models, and would start things again
        if supervisord:
            self.resume()
            # Left to itself, supervisord stops its programs one by one, a second apart.
            with suppress(NotRunning, xmlrpc.client.Fault):
                self._call("stopAllProcesses", False)
            _terminate([supervisord])
        self._kill_services()
        shutil.rmtree(self._home.runtime, ignore_errors=True)
        return bool(supervisord or starter)

    def _kill_services(self) -> None:
        """Kills any service that outlived supervisord."""
        names = {file.stem for file in self._home.runtime.glob("*.json")} - {"up", "supervisord"}
        processes = (ProcessRecord.read(self._home, name).process() for name in names)
        _terminate([process for process in processes if process], grace_s=0)

    def _call(self, method: str, *arguments: object) -> Any:
        address = f"unix://{self._home.runtime}/supervisord.sock"
        transport = SupervisorTransport(serverurl=address)
        try:
            proxy = xmlrpc.client.ServerProxy("http://localhost", transport)
            return getattr(proxy.supervisor, method)(*arguments)
        except (OSError, http.client.HTTPException):
            raise NotRunning from None
        except xmlrpc.client.Fault as fault:
            if fault.faultString == "SHUTDOWN_STATE":
                raise NotRunning from None
            raise
        finally:
            transport.close()


def _terminate(processes: list[psutil.Process], grace_s: float = _STOP_S) -> None:
    for number, wait_s in ((signal.SIGTERM, grace_s), (signal.SIGKILL, _STOP_S)):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        deadline = time.monotonic() + wait_s
        while (processes := list(filter(is_alive, processes))) and time.monotonic() < deadline:
            time.sleep(0.02)
