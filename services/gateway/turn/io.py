"""What the parts of a conversation use in place of I/O."""

import itertools

from services.gateway.turn.commands import CommandBuffer
from services.gateway.turn.jobs import JobTracker
from services.gateway.turn.timing import Clock


class TurnIO:
    """One conversation's clock, outgoing commands, open jobs and ids for audio streams."""

    def __init__(self, *, retry: bool) -> None:
        self.clock = Clock()
        self.commands = CommandBuffer()
        self.jobs = JobTracker(self.clock, self.commands, retry=retry)
        self.stream_ids = itertools.count(1)
