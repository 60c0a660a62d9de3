"""The life of a service's process."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass

from common.config import Config, load_config
from common.errors import UserError
from common.home import Home
from common.logs import log_as_json
from common.record import Record

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    name: str
    home: Home
    config: Config

    def report(self, *, device: str = "cpu", model: str | None, url: str | None = None) -> None:
        Record.describe(self.home, self.name, device, model, url)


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
        Record.fail(home, name, os.getpid(), str(error))
    except Exception as error:
        log.exception("crashed")
        advice = f"See `inglenook logs {name}`."
        Record.fail(home, name, os.getpid(), f"{name} crashed: {error!r}. {advice}")
    os._exit(1)  # an orderly exit would wait for the engine's threads, which may be hung


def _exit_with_supervisord() -> None:
    # supervisord holds the other end of stdin, so the pipe ends when it does.
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(1)
