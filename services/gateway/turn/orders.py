"""The commands that a step has given so far, and the jobs that are still out."""

import itertools

from services.gateway.turn.commands import AbandonJob, Command, StageRequest, StartJob

# A stage that shows no progress for this long has failed.
JOB_PATIENCE_S = 30.0


class Orders:
    def __init__(self) -> None:
        self.now = 0.0
        self._commands: list[Command] = []
        self._deadlines: dict[int, float] = {}
        self._ids = itertools.count(1)

    def give(self, *commands: Command) -> None:
        self._commands += commands

    def take(self) -> list[Command]:
        commands, self._commands = self._commands, []
        return commands

    def new_id(self) -> int:
        """Never used twice, so a late result cannot be taken for a current one."""
        return next(self._ids)

    @property
    def has_jobs(self) -> bool:
        return bool(self._deadlines)

    def is_open(self, job: int | None) -> bool:
        return job in self._deadlines

    def start(self, request: StageRequest) -> int:
        job = self.new_id()
        self.extend(job)
        self.give(StartJob(job, request))
        return job

    def extend(self, job: int) -> None:
        self._deadlines[job] = self.now + JOB_PATIENCE_S

    def finish(self, job: int) -> None:
        del self._deadlines[job]

    def abandon(self, job: int | None) -> None:
        if job is not None and self.is_open(job):
            self.finish(job)
            self.give(AbandonJob(job))

    def abandon_all(self) -> None:
        for job in list(self._deadlines):
            self.abandon(job)

    def overdue(self) -> int | None:
        return next((job for job, due in self._deadlines.items() if self.now >= due), None)
