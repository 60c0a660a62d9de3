"""Keeps a satellite connected to the gateway."""

import asyncio
import logging
import time
from contextlib import closing
from functools import partial

from wyoming.info import Describe
from wyoming.ping import Ping, Pong
from wyoming.satellite import RunSatellite

from common.bus.retry import retry
from common.client import Client
from common.config.integrations import Endpoint
from common.hosts.keys import KeyPair
from common.messages.bridge import Enrol, Enrolled
from common.protocol import Resume
from common.runtime.errors import one_line
from services.bridge.context import BridgeContext
from services.bridge.satellite.adapter import SatelliteAdapter
from services.bridge.wyoming.connection import MAX_LINE, WyomingConnection

log = logging.getLogger(__name__)

_PING_S, _SILENCE_S = 2.0, 8.0
_GATEWAY_S = _RESUME_ANSWER_S = 30.0
_FIRST_RETRY_S, _LAST_RETRY_S = 0.25, 5.0


class SatelliteConnector:
    """Connects to one satellite, signs it in to the gateway, and reconnects when it drops."""

    def __init__(self, bridge: BridgeContext, name: str, address: str) -> None:
        self.problem: str | None = None
        self._bridge = bridge
        self._name = name
        self._endpoint = Endpoint.parse(address)
        self._state_key = f"satellite {name}"  # its token is derived from this, so it must stay
        self._attempted_at = 0.0
        self._retry_s = _FIRST_RETRY_S

    async def stay_connected(self) -> None:
        await retry(self._run_connection, self._on_failure)

    async def _run_connection(self) -> None:
        bridge, self._attempted_at = self._bridge, time.monotonic()
        async with asyncio.timeout(_SILENCE_S):
            streams = await asyncio.open_connection(*self._endpoint, limit=MAX_LINE)
        with closing(WyomingConnection(*streams)) as connection:
            await connection.write(Describe())
            if not await connection.read(_SILENCE_S):
                raise ConnectionError("it does not speak Wyoming")
            token = KeyPair.of(bridge.live_config.home).derive(self._state_key)
            url = (await bridge.call(lambda: Enrol(name=self._name, token=token), Enrolled)).url
            resume = self._load_position()
            async with (
                Client(url, token, playback=True, resume=resume, patience_s=_GATEWAY_S) as client,
                asyncio.TaskGroup() as group,
            ):
                save = partial(bridge.store.write, self._state_key)
                adapter = SatelliteAdapter(connection, client, resume, save)
                await connection.write(RunSatellite())
                group.create_task(self._send_pings(connection))
                group.create_task(self._receive_events(connection, adapter))
                for task in adapter.tasks():
                    group.create_task(task)

    def _load_position(self) -> Resume | None:
        """After a long gap, resumes the conversation but not its answer, which would startle."""
        store = self._bridge.store
        if fresh := store.read(self._state_key, Resume, _RESUME_ANSWER_S):
            return fresh
        return (old := store.read(self._state_key, Resume)) and Resume(session=old.session)

    async def _send_pings(self, connection: WyomingConnection) -> None:
        while True:
            await asyncio.sleep(_PING_S)
            await connection.write(Ping(), Describe())  # old satellites answer only Describe

    async def _receive_events(
        self, connection: WyomingConnection, adapter: SatelliteAdapter
    ) -> None:
        while event := await connection.read(_SILENCE_S):
            self.problem = None
            if Ping.is_type(event.type):
                await connection.write(Pong())
            else:
                await adapter.on_event(event)
            await asyncio.sleep(0)  # with a backlog, reading alone never yields
        raise ConnectionError("it hung up, or fell silent")

    def _on_failure(self, error: Exception) -> float:
        """Reports any error, so that other satellites carry on, and returns the backoff."""
        fault = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        problem = (
            f"The satellite {self._name} at {self._endpoint} is away ({one_line(fault)}). "
            "Check that it runs, and that Home Assistant is not using it, since it takes one "
            "server at a time."
        )
        if not self.problem:
            log.warning(problem)
        self.problem = problem
        was_stable = time.monotonic() - self._attempted_at > 2 * _SILENCE_S
        self._retry_s = _FIRST_RETRY_S if was_stable else min(2 * self._retry_s, _LAST_RETRY_S)
        return self._retry_s
