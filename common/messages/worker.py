"""The messages that every worker takes and sends, whatever its job."""

from typing import Literal

from common.messages import Message, Reply, Request


class Cancel(Message):
    """A requester's notice to a worker that it no longer wants the request `id`."""

    id: str


class Release(Message):
    """A requester's notice to a worker that the `held` request `id` may now take effect."""

    id: str


FailureCode = Literal["bad_request", "busy", "expired", "failed", "unavailable"]


class Failure(Reply):
    """A worker's reply to a request that it could not answer."""

    code: FailureCode
    message: str
    lost: str | None = None  # the service that died while it had the request


class CheckHealth(Request):
    """Any process's request to a worker for a `Heartbeat`."""


class Heartbeat(Reply):
    """A worker's health, which it publishes every second and sends in reply to `CheckHealth`."""

    service: str
    pid: int
    jobs: int
    stalled_s: float  # the longest that the engine has gone without progress
    patience_s: float = 20.0  # how long that may last while it still uses the CPU
    idle_s: float = 0.0  # since it last had work that someone waited for
    problem: str | None = None  # a fault that it is working around
    warnings: list[str] = []  # any more of them
    refusing: bool = False  # `problem` keeps it from all work
    loads: int = 0  # voices loaded since it started, whose memory must not count as a leak
