"""What the gateway asks of the watchdog, for the owner's page."""

from typing import Literal

from pydantic import BaseModel

from common.messages import Reply, Request

# A service that is loading its model and one that is frozen both fail to answer.
ServiceState = Literal["ready", "starting", "stopped", "failed"]


class ServiceStatus(BaseModel):
    state: ServiceState
    pid: int | None
    restarts: int
    device: str | None
    model: str | None
    error: str | None  # why it last died, even if it has recovered
    error_time: str | None


class CheckServices(Request):
    pass


class Restart(Request):
    service: str


class ServicesState(Reply):
    services: dict[str, ServiceStatus]
    warnings: list[str]
