"""The state of each service: supervisord knows which are alive, and the bus which are serving."""

import asyncio
from typing import Any, Literal

from pydantic import BaseModel

from common.bus.requester import Requester, RequestFailed
from common.home import Home
from common.llm import bundled_llm_is_ready
from common.messages import CheckHealth, Heartbeat
from common.service import Record
from deploy.supervisord import Supervisord

_HEALTH_S = 2.0

# A service that is loading its model and one that is frozen both fail to answer.
ServiceState = Literal["ready", "starting", "stopped"]


class ServiceStatus(BaseModel):
    state: ServiceState
    pid: int | None
    restarts: int
    device: str | None
    model: str | None
    error: str | None  # why it last exited, if it could say


class Status(BaseModel):
    url: str | None
    services: dict[str, ServiceStatus]


async def read_status(home: Home) -> Status:
    programs = Supervisord(home).programs()
    services = await asyncio.gather(*(_inspect(home, *program) for program in programs.items()))
    return Status(
        url=Record.read(home, "gateway").url, services=dict(zip(programs, services, strict=True))
    )


async def _inspect(home: Home, name: str, program: dict[str, Any]) -> ServiceStatus:
    state: ServiceState = "starting"
    if program["statename"] in ("STOPPED", "STOPPING", "FATAL"):
        state = "stopped"
    elif program["statename"] == "RUNNING" and await _is_serving(home, name):
        state = "ready"
    record = Record.read(home, name)
    return ServiceStatus(
        state=state,
        pid=program["pid"] or None,
        restarts=max(record.starts - 1, 0),
        device=record.device,
        model=record.model,
        error=record.error,
    )


async def _is_serving(home: Home, name: str) -> bool:
    if name == "llm":
        return await bundled_llm_is_ready(home)
    async with Requester(home, name) as service:
        try:
            await service.call(CheckHealth(deadline_s=_HEALTH_S), Heartbeat)
        except RequestFailed:
            return False
    return True
