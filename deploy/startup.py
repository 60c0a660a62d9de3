"""From nothing to a home that answers."""

import asyncio
import subprocess
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from common.bus.requester import Requester, RequestFailed
from common.config import Config
from common.errors import UserError
from common.home import Home
from common.messages import Speech, Synthesise
from common.models.catalogue import roles
from common.models.fetch import Fetcher
from common.speech.phrases import PHRASES
from deploy.status import Status, read_status
from deploy.supervisord import NotRunning, Supervisord
from deploy.supervisord_config import write_config

_READY_S = 300  # a large model on a slow disk
_POLL_S = 0.1


def start(
    home: Home, config: Config, fetcher: Fetcher, on_serving: Callable[[str], None]
) -> subprocess.Popen[bytes]:
    """Returns supervisord's process once all is ready. If it raises, nothing is left running.

    `on_serving` gets the page's address as soon as skills answer, which may be before the LLM has
    been fetched.
    """
    supervisord = Supervisord(home)
    with supervisord.claim() as lock:
        try:
            later = [
                role for role in roles(config) if role == "llm" and not fetcher.is_settled(role)
            ]
            write_config(home, config, held_back=later)
            for role in roles(config):
                if role not in later:
                    fetcher.ensure(role)
            process = supervisord.launch(lock)
            status = _wait_until_ready(home, process, config.services.keys() - later)
            asyncio.run(_make_phrases(home, config))
            on_serving(status.url or "")
            for role in later:
                fetcher.ensure(role)
                supervisord.start(role)
                _wait_until_ready(home, process, [role])
        except BaseException:
            supervisord.stop()
            raise
    return process


def _wait_until_ready(
    home: Home, process: subprocess.Popen[bytes], names: Collection[str]
) -> Status:
    deadline = time.monotonic() + _READY_S
    waiting = list(names)
    while time.monotonic() < deadline:
        if process.poll() is not None:
            said = (home.runtime / "supervisord.err").read_text(errors="replace").strip()
            raise UserError(f"supervisord stopped while starting. {said}")
        with suppress(NotRunning):  # it has yet to open its socket
            status = asyncio.run(read_status(home))
            waiting = [name for name in names if status.services[name].state != "ready"]
            if not waiting:
                return status
            for name in waiting:
                _check_for_failure(status, name)
        time.sleep(_POLL_S)
    raise UserError(
        f"{waiting[0]} was not ready in {_READY_S} s. See `inglenook logs {waiting[0]}`."
    )


async def _make_phrases(home: Home, config: Config) -> None:
    """The gateway asks for them too. Waiting here keeps that work from slowing the first turn."""
    async with Requester(home, config.voice_services[0]) as voice:
        for text in PHRASES.values():
            with suppress(RequestFailed):
                await voice.call(Synthesise(text=text), Speech)


def _check_for_failure(status: Status, name: str) -> None:
    service = status.services[name]
    if service.error:
        raise UserError(service.error)
    if service.restarts:
        raise UserError(f"{name} died while starting. See `inglenook logs {name}`.")
