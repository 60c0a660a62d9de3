"""The base types of the bus's messages. Each module beside this one holds one service's.

A message's `type` on the wire is its class name.
"""

from enum import IntEnum
from typing import ClassVar

from pydantic import BaseModel, ConfigDict


class Priority(IntEnum):
    """How urgent a request is. Lower goes first."""

    URGENT = 0  # someone waits in silence: a final transcript, a reply's first piece
    NORMAL = 1
    BACKGROUND = 2  # live captions


class Message(BaseModel):
    """Anything that is sent on the bus. A direct subclass gets no reply."""

    # Unknown fields are ignored, so that a newer process can talk to an older one.
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class Request(Message):
    """A message that one process sends to a service, which replies to it."""

    id: str = ""
    session: str = ""
    turn: int = 0
    priority: Priority = Priority.NORMAL
    deadline_s: float = 30.0  # counted from its arrival, since hosts share no clock
    held: bool = False  # until its `Release`, nothing changes and nothing leaves the machine
    to: str = ""  # the service that a host should forward it to


class Reply(Message):
    """A service's answer to the request with the same `id`."""

    id: str = ""
    last: ClassVar[bool] = True


class Chunk(Reply):
    """One part of a streamed reply, sent by a service before its final `Reply`."""

    last: ClassVar[bool] = False
