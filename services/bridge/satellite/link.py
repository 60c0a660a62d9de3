"""Staying connected to one satellite, and to the gateway for as long as it is there."""

import asyncio
import logging
from contextlib import closing
from functools import partial

from wyoming.info import Describe
from wyoming.ping import Ping, Pong
from wyoming.satellite import RunSatellite

from common.client import Client
from common.config.integrations import Endpoint
from common.hosts.keys import KeyPair
from common.messages.bridge import Enrol, Enrolled
from common.protocol import Resume
from common.runtime.errors import one_line
from services.bridge.house import House
from services.bridge.satellite.device import Device
from services.bridge.wyoming.wire import MAX_LINE, Wire

log = logging.getLogger(__name__)

_PULSE_S, _DEAD_S = 2.0, 8.0
_GATEWAY_S = _ANSWER_KEEPS_S = 30.0
_FIRST_RETRY_S, _LAST_RETRY_S = 0.25, 5.0


class Satellite:
    def __init__(self, house: House, name: str, address: str) -> None:
        self.problem: str | None = None
        self._house = house
        self._name = name
        self._at = Endpoint.parse(address)
        self._note = f"satellite {name}"

    async def stay_connected(self) -> None:
        retry_s = _FIRST_RETRY_S
        while True:
            began = asyncio.get_running_loop().time()
            try:
                await self._visit()
            except* Exception as faults:  # one satellite's fault must not cost the others
                self._note_fault(faults.exceptions[0])
            has_lasted = asyncio.get_running_loop().time() - began > 2 * _DEAD_S
            retry_s = _FIRST_RETRY_S if has_lasted else min(2 * retry_s, _LAST_RETRY_S)
            await asyncio.sleep(retry_s)

    async def _visit(self) -> None:
        house = self._house
        async with asyncio.timeout(_DEAD_S):
            wire = Wire(*await asyncio.open_connection(*self._at, limit=MAX_LINE))
        with closing(wire):
            await wire.write(Describe())
            if not await wire.read(_DEAD_S):
                raise ConnectionError("it does not speak Wyoming")
            token = KeyPair.of(house.household.home).derive(self._note)
            url = (await house.ask(lambda: Enrol(name=self._name, token=token), Enrolled)).url
            place = self._last_place()
            async with (
                Client(url, token, playback=True, resume=place, patience_s=_GATEWAY_S) as client,
                asyncio.TaskGroup() as group,
            ):
                device = Device(wire, client, place, partial(house.notes.write, self._note))
                await wire.write(RunSatellite())
                for work in (self._pulse(wire), self._listen(wire, device), *device.work()):
                    group.create_task(work)

    def _last_place(self) -> Resume | None:
        """After a long absence the conversation goes on, but an old answer would startle."""
        notes = self._house.notes
        if fresh := notes.read(self._note, Resume, _ANSWER_KEEPS_S):
            return fresh
        return (old := notes.read(self._note, Resume)) and Resume(session=old.session)

    async def _pulse(self, wire: Wire) -> None:
        while True:
            await asyncio.sleep(_PULSE_S)
            await wire.write(Ping(), Describe())  # its first releases answer only the second

    async def _listen(self, wire: Wire, device: Device) -> None:
        while event := await wire.read(_DEAD_S):
            self.problem = None
            if Ping.is_type(event.type):
                await wire.write(Pong())
            else:
                await device.on_event(event)
            await asyncio.sleep(0)  # with a backlog, reading alone never yields
        raise ConnectionError("it hung up, or fell silent")

    def _note_fault(self, fault: BaseException) -> None:
        problem = (
            f"The satellite {self._name} at {self._at} is away ({one_line(fault)}). Check that it "
            "runs, and that Home Assistant is not using it, since it takes one server at a time."
        )
        if not self.problem:
            log.warning(problem)
        self.problem = problem
