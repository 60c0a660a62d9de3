"""The gateway's requests to the watchdog, for the owner's page."""

from typing import Literal

from pydantic import BaseModel

from common.messages import Reply, Request

# A service that is loading its model and one that is frozen both fail to answer.
ServiceState = Literal["ready", "starting", "stopped", "failed"]


class ServiceStatus(BaseModel):
    """One service's state, as the owner sees it."""

    state: ServiceState
    pid: int | None
    restarts: int
    device: str | None
    model: str | None
    error: str | None  # why it last died, even if it has recovered
    error_time: str | None


class CheckServices(Request):
    """The gateway's request to the watchdog for the `ServicesState`."""


class Restart(Request):
    """The gateway's request that the watchdog restart a service."""

    service: str


class ServicesState(Reply):
    """The watchdog's reply to `CheckServices` or `Restart`."""

    services: dict[str, ServiceStatus]
    warnings: list[str]
