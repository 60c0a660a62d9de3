"""The state of each service: supervisord knows which are alive, and the bus which are serving."""

import asyncio
from typing import Any, Literal

from pydantic import BaseModel

from common.bus.requester import Requester
from common.home import Home
from common.llm import bundled_llm_is_ready
from common.record import Record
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
    error: str | None  # why it last died, even if it has recovered
    error_time: str | None


class Status(BaseModel):
    url: str | None
    services: dict[str, ServiceStatus]
    warnings: list[str]  # faults that are being worked around


async def read_status(home: Home) -> Status:
    programs, warnings = Supervisord(home).programs(), home.disk_warnings()

    async def is_serving(name: str) -> bool:
        if name == "llm":
            return await bundled_llm_is_ready(home)
        async with Requester(home, name) as service:
            beat = await service.heartbeat(_HEALTH_S)
        if beat and beat.problem:
            warnings.append(beat.problem)
        return beat is not None

    async def inspect(name: str, program: dict[str, Any]) -> ServiceStatus:
        state: ServiceState = "starting"
        if program["statename"] in ("STOPPED", "STOPPING", "FATAL"):
            state = "stopped"
        elif program["pid"] and await is_serving(name):
            state = "ready"
        record = Record.read(home, name)
        return ServiceStatus(
            state=state,
            pid=program["pid"] or None,
            restarts=max(record.starts - 1, 0),
            **record.model_dump(include={"device", "model", "error", "error_time"}),
        )

    services = await asyncio.gather(*(inspect(*program) for program in programs.items()))
    return Status(
        url=Record.read(home, "gateway").url,
        services=dict(zip(programs, services, strict=True)),
        warnings=warnings,
    )
