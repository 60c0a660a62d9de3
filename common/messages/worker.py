"""What every worker takes and sends, whatever its job."""

from typing import Literal

from common.messages import Message, Reply, Request


class Cancel(Message):
    id: str


class Release(Message):
    id: str


FailureCode = Literal["bad_request", "busy", "expired", "failed", "unavailable"]


class Failure(Reply):
    code: FailureCode
    message: str
    lost: str | None = None  # the service that died while it had the request


class CheckHealth(Request):
    pass


class Heartbeat(Reply):
    """Published at least every second, and the reply to `CheckHealth`."""

    service: str
    pid: int
    jobs: int
    stalled_s: float  # the longest that the engine has gone without progress
    patience_s: float = 20.0  # how long that may last while it still uses the CPU
    idle_s: float = 0.0  # since it last had work that someone waited for
    problem: str | None = None  # a fault that it is working around
    warnings: list[str] = []  # any more of them
    refusing: bool = False  # `problem` keeps it from all work
    loads: int = 0  # the voices that it has loaded since it started, which is no leak
