"""The commands that a step has given so far, and the jobs that are still out."""

import itertools
from dataclasses import dataclass, field

from common.messages import Priority
from services.gateway.turn.commands import AbandonJob, Command, ReleaseJob, StageRequest, StartJob
from services.gateway.turn.events import JobFailed

# A stage that shows no progress for this long has failed.
JOB_PATIENCE_S = 30.0
_RETRY_S = 0.1  # also lets a dying process close its sockets, so that it is not blamed twice

NO_TURN = -1  # of work on a sound that may yet become one

_TOO_SLOW = "A service gave no answer. See `inglenook status`."


@dataclass
class _Job:
    request: StageRequest
    due: float
    retry_at: float | None = None  # None while it is with a worker
    killed: set[str] = field(default_factory=set)  # the services that died while they had it
    delay: str = _TOO_SLOW  # why it is not done yet


class Orders:
    def __init__(self, *, retry: bool = True) -> None:
        self.now = 0.0
        self._retry = retry
        self._commands: list[Command] = []
        self._jobs: dict[int, _Job] = {}
        self._ids = itertools.count(1)

    def give(self, *commands: Command) -> None:
        self._commands += commands

    def take(self) -> list[Command]:
        commands, self._commands = self._commands, []
        return commands

    def new_id(self) -> int:
        """Never used twice, so a late result cannot be taken for a current one."""
        return next(self._ids)

    def has_jobs(self, turn: int) -> bool:
        return bool(self._jobs_of(turn))

    def turn_of(self, job: int) -> int:
        return self._jobs[job].request.turn

    def assign(self, turn: int) -> None:
        """Gives it the jobs that had no turn."""
        for job in self._jobs_of(NO_TURN):
            self.amend(job, self._jobs[job].request.model_copy(update={"turn": turn}))

    def is_open(self, job: int | None) -> bool:
        return job in self._jobs

    def is_with_worker(self, job: int) -> bool:
        return job in self._jobs and self._jobs[job].retry_at is None

    def start(self, request: StageRequest) -> int:
        job = self.new_id()
        self._jobs[job] = _Job(request, self.now + JOB_PATIENCE_S)
        self.give(StartJob(job, request))
        return job

    def extend(self, job: int) -> None:
        self._jobs[job].due, self._jobs[job].delay = self.now + JOB_PATIENCE_S, _TOO_SLOW

    def amend(self, job: int, request: StageRequest) -> None:
        """Changes what a job's next try asks for."""
        self._jobs[job].request = request

    def release(self, job: int | None) -> None:
        """Lets a held request take effect, on this try and on any other."""
        if job is not None and self.is_open(job):
            self.amend(job, self._jobs[job].request.model_copy(update={"held": False}))
            if self.is_with_worker(job):
                self.give(ReleaseJob(job))

    def finish(self, job: int) -> None:
        del self._jobs[job]

    def fail(self, failure: JobFailed) -> JobFailed | None:
        """The failure that ends the job, or None if it will be sent again."""
        job = self._jobs[failure.job]
        if failure.lost in job.killed:
            refusal = f"The {failure.lost} service died twice on this request, so it is refused."
            failure = JobFailed(failure.job, f"{refusal} {failure.reason}")
        wanted = job.request.priority != Priority.BACKGROUND  # a later caption replaces a lost one
        if not (failure.code == "unavailable" and wanted and self._retry):
            self.finish(failure.job)
            return failure
        if failure.lost:
            job.killed.add(failure.lost)
        job.retry_at, job.delay = self.now + _RETRY_S, failure.reason
        return None

    def send_retries(self) -> None:
        for number, job in self._jobs.items():
            if job.retry_at is not None and self.now >= job.retry_at:
                job.retry_at = None
                self.give(StartJob(number, job.request, suspect=bool(job.killed)))

    def abandon(self, job: int | None) -> None:
        if job is not None and self.is_open(job):
            if self.is_with_worker(job):
                self.give(AbandonJob(job))
            self.finish(job)

    def abandon_all(self, turn: int) -> None:
        for job in self._jobs_of(turn):
            self.abandon(job)

    def give_up_one(self, turn: int) -> JobFailed | None:
        """Abandons a job that is overdue, if there is one."""
        for number in self._jobs_of(turn):
            if self.now >= (job := self._jobs[number]).due:
                self.abandon(number)
                return JobFailed(number, f"Gave up after {JOB_PATIENCE_S:g} s. {job.delay}")
        return None

    def _jobs_of(self, turn: int) -> list[int]:
        return [number for number, job in self._jobs.items() if job.request.turn == turn]
