"""From nothing to a home that answers."""

import asyncio
import subprocess
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from common.bus.requester import Requester, RequestFailed
from common.config.settings import OPTIONAL_SERVICES, Config
from common.messages.brain import LlmState, WarmLlm
from common.messages.gateway import TryVoice, VoiceTried
from common.messages.watchdog import ServiceStatus
from common.models.catalogue import OPTIONAL_ROLES, roles
from common.models.fetch import Fetcher
from common.network.llm_client import check_processor
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.gpu.plan import Plan
from deploy.status import Status, read_status
from deploy.supervisord import NotRunning, Supervisord
from deploy.supervisord_config import write_config

_READY_S = 300  # a large model on a slow disk
_POLL_S = 0.1


def start(
    home: Home,
    config: Config,
    plan: Plan,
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
    with supervisord.claim() as lock:
        try:
            later = [role for role in ("llm", *optional) if _is_wanting(role, config, fetcher)]
            unfit = ["llm"] if "llm" in config.services and not _can_run_llm(warn) else []
            write_config(home, config, plan, held_back=[*later, *unfit])
            for role in roles(config):
                if role not in (*later, *optional, *unfit):
                    _fetch(role, fetcher)
            process = supervisord.launch(lock)
            waiting = _Waiting(home, config, process)
            status = waiting.until_ready(config.services.keys() - {*later, *optional, *unfit})
            asyncio.run(_warm_llm(home, config))  # first, or it would slow the voices' test
            if not optional:
                asyncio.run(_try_voices(home, config))
            if not config.is_a_host:
                on_serving(status.url or "")
            for role in (one for one in later if one not in unfit):
                _fetch(role, fetcher)
                supervisord.start(role)
                waiting.until_ready([role])
            asyncio.run(_warm_llm(home, config))
            if optional:
                waiting.until_ready(optional)
                asyncio.run(_try_voices(home, config))
            for warning in _warnings(asyncio.run(read_status(home))):
                warn(warning)
        except BaseException:
            supervisord.stop()
            raise
    return process


def _is_wanting(role: str, config: Config, fetcher: Fetcher) -> bool:
    """Whether it has a model to fetch."""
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
    if role in OPTIONAL_ROLES:
        with suppress(UserError):  # its service says that it has no model, and what to run
            fetcher.ensure(role)
    else:
        fetcher.ensure(role)


def _warnings(status: Status) -> list[str]:
    deaths = [
        service.error or f"{name} is not ready. See `inglenook logs {name}`."
        for name, service in status.services.items()
        if name in OPTIONAL_SERVICES and service.state == "starting"
    ]
    return [*status.warnings, *deaths]


async def _warm_llm(home: Home, config: Config) -> None:
    """The brain would do it anyway. Waiting here makes the first answer as quick as the rest."""
    if not config.is_a_host:
        async with Requester(home, "brain") as brain:
            with suppress(RequestFailed):
                await brain.call(WarmLlm(deadline_s=_READY_S), LlmState)


async def _try_voices(home: Home, config: Config) -> None:
    """The gateway would do it anyway. Waiting here keeps that work from the first turn."""
    if config.is_a_host:
        return
    async with Requester(home, "gateway") as gateway:
        with suppress(RequestFailed):
            await gateway.call(TryVoice(deadline_s=_READY_S), VoiceTried)


class _Waiting:
    def __init__(self, home: Home, config: Config, process: subprocess.Popen[bytes]) -> None:
        self._home = home
        self._config = config
        self._process = process

    def until_ready(self, names: Collection[str]) -> Status:
        deadline = time.monotonic() + _READY_S
        while True:
            if self._process.poll() is not None:
                said = (self._home.runtime / "supervisord.err").read_text(errors="replace").strip()
                raise UserError(f"supervisord stopped while starting. {said}")
            is_late = time.monotonic() > deadline
            try:
                status = asyncio.run(read_status(self._home))
            except NotRunning:  # it has yet to open its socket
                if is_late:
                    raise
            else:
                settled = [self._is_settled(name, status.services[name], is_late) for name in names]
                if all(settled):
                    return status
            time.sleep(_POLL_S)

    def _is_settled(self, name: str, service: ServiceStatus, is_late: bool) -> bool:
        if service.state in ("ready", "failed"):
            return True
        # A death on a card is followed by a try on the CPU.
        lives = 2 if self._config.services[name].on_gpu else 1
        has_died = service.restarts >= lives or bool(service.error and lives == 1)
        if name in OPTIONAL_SERVICES:
            return has_died or is_late
        if has_died:
            raise UserError(
                service.error or f"{name} died while starting. See `inglenook logs {name}`."
            )
        if is_late:
            raise UserError(f"{name} was not ready in {_READY_S} s. See `inglenook logs {name}`.")
        return False
