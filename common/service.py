"""Starts a service's process: sets up logging, loads the config, and records any crash."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from common.config.live import load_at_start
from common.config.settings import Config
from common.runtime import cuda
from common.runtime.errors import UserError
from common.runtime.logs import log_as_json
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    """What a service's `main` is given: its name, home, config and device."""

    name: str
    home: Home
    config: Config
    on_gpu: bool = False

    @property
    def torch_device(self) -> str:
        return "cuda:0" if self.on_gpu else "cpu"  # it sees only its own GPU

    def warming_up(self) -> AbstractContextManager[None]:
        """If the work inside fails on a GPU, the service starts again on the CPU."""
        return cuda.guard_warm_up(self.home, self.name) if self.on_gpu else nullcontext()

    def warn(self, warning: str) -> None:
        """Shows a warning in `inglenook status` for as long as this process lives."""
        log.warning(warning)
        ProcessRecord.warn(self.home, self.name, warning)

    def report(self, *, model: str | None, on_gpu: bool = False, url: str | None = None) -> None:
        device = f"cuda:{getattr(self.config, self.name).gpu}" if on_gpu else "cpu"
        ProcessRecord.describe(self.home, self.name, device, model, url)


def run_service(name: str, main: Callable[[Service], None]) -> None:
    """Runs `main` as the whole of this process."""
    os.environ["HF_HUB_OFFLINE"] = os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    os.umask(0o077)
    log_as_json(name)
    if "SUPERVISOR_ENABLED" in os.environ:
        threading.Thread(target=_exit_with_supervisord, daemon=True).start()
    home = Home.from_env()
    home.runtime.mkdir(exist_ok=True)
    ProcessRecord.begin(home, name)
    try:
        config = load_at_start(home)
        on_gpu = getattr(config, name).on_gpu and not cuda.fall_back_if_failed(home, name)
        main(Service(name, home, config, on_gpu))
    except UserError as error:
        log.error(str(error))
        ProcessRecord.fail(home, name, os.getpid(), str(error))
    except Exception as error:
        log.exception("crashed")
        crashed = f"crashed: {error!r}. See `inglenook logs {name}`."
        fault = cuda.describe_fatal_error(error) or crashed
        ProcessRecord.fail(home, name, os.getpid(), f"{name} {fault}")
    os._exit(1)  # an orderly exit would wait for the engine's threads, which may be hung


def _exit_with_supervisord() -> None:
    # supervisord holds the other end of stdin, so the pipe ends when it does.
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(1)
