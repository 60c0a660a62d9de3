"""The base types of the bus's messages. Each module beside this one holds one service's.

A message's `type` on the wire is its class name.
"""

from enum import IntEnum
from typing import ClassVar

from pydantic import BaseModel, ConfigDict


class Priority(IntEnum):
    """Lower goes first."""

    URGENT = 0  # someone waits in silence: a final transcript, a reply's first piece
    NORMAL = 1
    BACKGROUND = 2  # live captions


class Message(BaseModel):
    # Unknown fields are ignored, so that a newer process can talk to an older one.
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class Request(Message):
    id: str = ""
    session: str = ""
    turn: int = 0
    priority: Priority = Priority.NORMAL
    deadline_s: float = 30.0  # counted from its arrival, since hosts share no clock
    held: bool = False  # until its `Release`, nothing changes and nothing leaves the machine
    to: str = ""  # the service that a host is to hand it to


class Reply(Message):
    id: str = ""
    last: ClassVar[bool] = True


class Chunk(Reply):
    """Part of a streamed reply. More follows it."""

    last: ClassVar[bool] = False
