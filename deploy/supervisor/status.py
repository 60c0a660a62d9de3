"""Reads each service's state: supervisord knows which are alive, and the bus which are serving."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from common.bus.requester import Requester
from common.messages.watchdog import ServiceState, ServiceStatus
from common.network.llm_client import bundled_llm_is_ready
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.supervisor.supervisord import Supervisord

_HEALTH_S = 2.0


class SystemStatus(BaseModel):
    """What `inglenook status` shows."""

    url: str | None
    services: dict[str, ServiceStatus]
    warnings: list[str]  # faults that are being worked around


async def read_status(home: Home) -> SystemStatus:
    programs, warnings = Supervisord(home).programs(), home.disk_warnings()
    with suppress(FileNotFoundError):
        warnings += home.plan_warnings_file.read_text(encoding="utf-8").splitlines()

    async def state_of(name: str) -> ServiceState:
        if name == "llm":
            passed_trial = not home.gpu_trial_file(name).exists()
            return "ready" if passed_trial and await bundled_llm_is_ready(home) else "starting"
        async with Requester(home, name) as service:
            heartbeat = await service.heartbeat(_HEALTH_S)
        if heartbeat is None:
            return "starting"
        warnings.extend(filter(None, (heartbeat.problem, *heartbeat.warnings)))
        return "failed" if heartbeat.refusing else "ready"

    async def inspect(name: str, program: dict[str, Any]) -> ServiceStatus:
        state: ServiceState = "starting"
        if program["statename"] in ("STOPPED", "STOPPING", "FATAL"):
            state = "stopped"
        elif program["pid"]:
            state = await state_of(name)
        record = ProcessRecord.read(home, name)
        warnings.extend(filter(None, [record.warning]))
        return ServiceStatus(
            state=state,
            pid=program["pid"] or None,
            restarts=max(record.starts - 1, 0),
            **record.model_dump(include={"device", "model", "error", "error_time"}),
        )

    services = await asyncio.gather(*(inspect(*program) for program in programs.items()))
    return SystemStatus(
        url=ProcessRecord.read(home, "gateway").url,
        services=dict(zip(programs, services, strict=True)),
        warnings=warnings,
    )
