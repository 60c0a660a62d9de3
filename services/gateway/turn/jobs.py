"""Requests to other services ("jobs"), from their start to their result, with retries."""

import itertools
from dataclasses import dataclass, field

from common.messages import Priority
from services.gateway.turn.commands import (
    AbandonJob,
    CommandBuffer,
    ReleaseJob,
    StageRequest,
    StartJob,
)
from services.gateway.turn.events import JobEvent, JobFailed, Progress
from services.gateway.turn.timing import Clock

NO_TURN = -1  # the turn number of jobs for hands-free audio that has not become a turn yet

_TIMEOUT_S = 30.0  # without progress
_RETRY_S = 0.1  # lets a dying process close its sockets, so that one death is not counted twice
_NO_ANSWER = "A service gave no answer. See `inglenook status`."


@dataclass
class _Job:
    request: StageRequest
    timeout_at: float
    retry_at: float | None = None  # None while a worker has it
    crashed: set[str] = field(default_factory=set)  # the services that died while they had it
    delay_reason: str = _NO_ANSWER


class JobTracker:
    """Tracks the open jobs. No id is used twice, so a late result is never taken for a new one."""

    def __init__(self, clock: Clock, commands: CommandBuffer, *, retry: bool) -> None:
        self._clock = clock
        self._commands = commands
        self._retry = retry
        self._jobs: dict[int, _Job] = {}
        self._ids = itertools.count(1)

    def of_turn(self, turn: int) -> list[int]:
        return [number for number, job in self._jobs.items() if job.request.turn == turn]

    def is_open(self, job: int | None) -> bool:
        return job in self._jobs

    def is_running(self, job: int) -> bool:
        """Whether a worker has it now. An open job may instead be waiting for its retry."""
        return job in self._jobs and self._jobs[job].retry_at is None

    def start(self, request: StageRequest) -> int:
        job = next(self._ids)
        self._jobs[job] = _Job(request, self._clock.now + _TIMEOUT_S)
        self._commands.emit(StartJob(job, request))
        return job

    def update(self, job: int, **fields: object) -> None:
        """Changes the request that any retry will send."""
        self._jobs[job].request = self._jobs[job].request.model_copy(update=fields)

    def release(self, job: int) -> None:
        """Lets a held request take effect, now and on any retry."""
        if self.is_open(job):
            self.update(job, held=False)
        if self.is_running(job):
            self._commands.emit(ReleaseJob(job))

    def record(self, event: JobEvent) -> JobEvent | None:
        """Takes a running job's event. Returns the event to act on, or None if it is retried."""
        job = self._jobs[event.job]
        if isinstance(event, Progress):
            job.timeout_at, job.delay_reason = self._clock.now + _TIMEOUT_S, _NO_ANSWER
            return event
        if isinstance(event, JobFailed) and event.lost in job.crashed:
            refusal = f"The {event.lost} service died twice on this request, so it is refused."
            event = JobFailed(event.job, f"{refusal} {event.reason}")
        if isinstance(event, JobFailed) and self._should_retry(job, event):
            if event.lost:
                job.crashed.add(event.lost)
            job.retry_at, job.delay_reason = self._clock.now + _RETRY_S, event.reason
            return None
        del self._jobs[event.job]
        return event

    def send_retries(self) -> None:
        for number, job in self._jobs.items():
            if job.retry_at is not None and self._clock.now >= job.retry_at:
                job.retry_at = None
                self._commands.emit(StartJob(number, job.request, after_crash=bool(job.crashed)))

    def abandon(self, job: int | None) -> None:
        if job is not None and self.is_open(job):
            if self.is_running(job):
                self._commands.emit(AbandonJob(job))
            del self._jobs[job]

    def abandon_all(self, turn: int) -> None:
        for job in self.of_turn(turn):
            self.abandon(job)

    def pop_timed_out(self, turn: int) -> JobFailed | None:
        """Abandons one of the turn's jobs that has timed out, and returns its failure."""
        for number in self.of_turn(turn):
            if self._clock.now >= (job := self._jobs[number]).timeout_at:
                self.abandon(number)
                return JobFailed(number, f"Gave up after {_TIMEOUT_S:g} s. {job.delay_reason}")
        return None

    def _should_retry(self, job: _Job, failure: JobFailed) -> bool:
        is_caption = job.request.priority == Priority.BACKGROUND  # the next one replaces it
        return self._retry and failure.code == "unavailable" and not is_caption
