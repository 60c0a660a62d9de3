"""Runs the optional services, whose torch libraries may not be installed."""

import asyncio
import importlib.util
import logging
import os
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor

from common.bus.worker import Worker
from common.runtime.errors import UserError, one_line
from common.runtime.process_record import ProcessRecord
from common.service import Service, run_service

log = logging.getLogger(__name__)

Serving = Coroutine[None, None, None]

_IDLE_NICENESS = 19


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def install_advice(extra: str) -> str:
    return f"Run `inglenook voice install {extra}`, then `inglenook down` and `inglenook up`."


def run_optional(name: str, module: str, load: Callable[[Service], Serving]) -> None:
    """Runs a service. `load` returns what serves; if it fails, the service stays up to say why.

    To exit would only have supervisord load it again and again.
    """
    extra = name.removeprefix("tts_")

    def load_checked(service: Service) -> Serving:
        if not is_installed(module):
            python = getattr(service.config, name).python
            where = f": {python}, which {name}.python names, cannot run it" if python else ""
            raise UserError(f"{name} is not installed{where}. {install_advice(extra)}")
        try:
            _import_at_low_priority(module)
        except Exception as error:
            cause = one_line(error)
            raise UserError(f"{name} is broken ({cause}). {install_advice(extra)}") from error
        try:
            return load(service)
        except UserError as error:
            again = f"Then run `inglenook ctl restart {name}`."
            raise UserError(f"{error} {again}") from error.__cause__

    def main(service: Service) -> None:
        try:
            serving = load_checked(service)
        except UserError as error:
            log.error(str(error), exc_info=error.__cause__)
            ProcessRecord.warn(service.home, name, None)  # the GPU was not at fault
            service.report(model=None)
            serving = _refuse(service, str(error))
        asyncio.run(serving)

    run_service(name, main)


def _import_at_low_priority(module: str) -> None:
    """Imports `module` without slowing another voice: torch takes many seconds of a core."""
    # On Linux a thread has a niceness of its own, which ends with it.
    niceness = _IDLE_NICENESS if sys.platform == "linux" else 0
    with ThreadPoolExecutor(1, initializer=os.nice, initargs=(niceness,)) as thread:
        thread.submit(importlib.import_module, module).result()


async def _refuse(service: Service, problem: str) -> None:
    worker = Worker(service.home, service.name)
    worker.problem, worker.refusing = problem, True
    await worker.serve()
