"""Starts a home: fetches its models, launches supervisord, and waits for the services."""

import asyncio
import subprocess
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from common.bus.requester import Requester, RequestFailed
from common.config.settings import Config
from common.messages import Reply, Request
from common.messages.brain import WarmLlm
from common.messages.gateway import TryVoice
from common.messages.watchdog import ServiceStatus
from common.models.catalogue import OPTIONAL_ROLES, roles
from common.models.fetch import Fetcher
from common.network.llm_client import check_processor
from common.registry import OPTIONAL_SERVICES
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.gpu.plan import GpuPlan
from deploy.supervisor.config import write_config
from deploy.supervisor.status import SystemStatus, read_status
from deploy.supervisor.supervisord import NotRunning, Supervisord

_READY_TIMEOUT_S = 300  # a large model on a slow disk
_POLL_S = 0.1


def start(
    home: Home,
    config: Config,
    plan: GpuPlan,
    fetcher: Fetcher,
    on_serving: Callable[[str], None],
    warn: Callable[[str], None],
) -> subprocess.Popen[bytes]:
    """Returns supervisord's process once all is ready. If it raises, nothing is left running.

    `on_serving` gets the page's address as soon as skills answer, which may be before the LLM has
    been fetched, or the family's voice has loaded. A fault in that voice is only a warning.
    """
    supervisord = Supervisord(home)
    optional = [name for name in config.services if name in OPTIONAL_SERVICES]
    with supervisord.lock_home() as lock:
        try:
            deferred = [role for role in ("llm", *optional) if _needs_fetch(role, config, fetcher)]
            unsupported = ["llm"] if "llm" in config.services and not _can_run_llm(warn) else []
            write_config(home, config, plan, held_back=[*deferred, *unsupported])
            for role in roles(config):
                if role not in (*deferred, *optional, *unsupported):
                    _fetch(role, fetcher)
            process = supervisord.launch(lock)
            wait_for = partial(_wait_until_ready, home, config, process)
            status = wait_for(config.services.keys() - {*deferred, *optional, *unsupported})
            _warm_up(home, config, "brain", WarmLlm)  # first, or it would slow the voices' test
            if not optional:
                _warm_up(home, config, "gateway", TryVoice)
            if not config.is_a_host:
                on_serving(status.url or "")
            for role in (one for one in deferred if one not in unsupported):
                _fetch(role, fetcher)
                supervisord.start(role)
                wait_for([role])
            _warm_up(home, config, "brain", WarmLlm)
            if optional:
                wait_for(optional)
                _warm_up(home, config, "gateway", TryVoice)
            for warning in _warnings(asyncio.run(read_status(home))):
                warn(warning)
        except BaseException:
            supervisord.stop()
            raise
    return process


def _needs_fetch(role: str, config: Config, fetcher: Fetcher) -> bool:
    if role not in config.services:
        return False
    if role == "llm":
        return not fetcher.is_settled(role)
    try:
        return bool(config.services[role].python) and not fetcher.is_settled(role)
    except UserError:
        return False  # its service says what is wrong


def _can_run_llm(warn: Callable[[str], None]) -> bool:
    try:
        check_processor()
    except UserError as error:
        warn(str(error))
        return False
    return True


def _fetch(role: str, fetcher: Fetcher) -> None:
    try:
        fetcher.ensure(role)
    except UserError:
        if role not in OPTIONAL_ROLES:  # else its service says that it has no model
            raise


def _warnings(status: SystemStatus) -> list[str]:
    errors = [
        service.error or f"{name} is not ready. See `inglenook logs {name}`."
        for name, service in status.services.items()
        if name in OPTIONAL_SERVICES and service.state == "starting"
    ]
    return [*status.warnings, *errors]


def _warm_up(home: Home, config: Config, service: str, kind: type[Request]) -> None:
    """Waits for a service to warm up the LLM or test the voices, so the first turn is not slow."""

    async def ask() -> None:
        async with Requester(home, service) as requester:
            await requester.call(kind(deadline_s=_READY_TIMEOUT_S), Reply)

    if not config.is_a_host:
        with suppress(RequestFailed):
            asyncio.run(ask())


def _wait_until_ready(
    home: Home, config: Config, process: subprocess.Popen[bytes], names: Collection[str]
) -> SystemStatus:
    deadline = time.monotonic() + _READY_TIMEOUT_S
    while True:
        if process.poll() is not None:
            stderr = (home.runtime / "supervisord.err").read_text(errors="replace").strip()
            raise UserError(f"supervisord stopped while starting. {stderr}")
        is_late = time.monotonic() > deadline
        try:
            status = asyncio.run(read_status(home))
        except NotRunning:  # it has yet to open its socket
            if is_late:
                raise
        else:
            settled = [_is_settled(config, name, status.services[name], is_late) for name in names]
            if all(settled):
                return status
        time.sleep(_POLL_S)


def _is_settled(config: Config, name: str, service: ServiceStatus, is_late: bool) -> bool:
    if service.state in ("ready", "failed"):
        return True
    # A service that crashes on a GPU gets a second try on the CPU.
    tries = 2 if config.services[name].on_gpu else 1
    has_died = service.restarts >= tries or bool(service.error and tries == 1)
    if name in OPTIONAL_SERVICES:
        return has_died or is_late
    see_logs = f"See `inglenook logs {name}`."
    if has_died:
        raise UserError(service.error or f"{name} died while starting. {see_logs}")
    if is_late:
        raise UserError(f"{name} was not ready in {_READY_TIMEOUT_S} s. {see_logs}")
    return False
