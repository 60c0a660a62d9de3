"""Reports how long turns take, to Prometheus and to the owner's page."""

from collections import deque
from contextlib import suppress

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Counter, Histogram
from prometheus_client import generate_latest as render
from pydantic import BaseModel, ValidationError
from starlette.responses import Response

from common.protocol import End
from common.storage.home import Home

_BUCKETS_S = (0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 2, 3, 5, 10, 30)
_MAX_ANSWERS = 100


class Metrics:
    """Prometheus counters of turns and their timings. They hold no words or device names."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self._turns = Counter(
            "inglenook_turns", "Turns that have ended.", ["route", "outcome"], registry=registry
        )
        self._stages = Histogram(
            "inglenook_stage_seconds",
            "From the end of a question until a stage of its turn was reached.",
            ["route", "stage"],
            buckets=_BUCKETS_S,
            registry=registry,
        )

    def count(self, end: End) -> None:
        route = end.route or "none"
        self._turns.labels(route, end.outcome).inc()
        for stage, ms in end.timings.items():
            self._stages.labels(route, stage.removesuffix("_ms")).observe(ms / 1000)

    def response(self) -> Response:
        return Response(render(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _TurnLogLine(BaseModel):
    time: str
    route: str
    outcome: str
    timings: dict[str, int]


def answer_times(home: Home) -> list[dict[str, object]]:
    """Returns the latest answer times, read from the log so that they survive a restart."""
    lines: deque[bytes] = deque(maxlen=4 * _MAX_ANSWERS)  # some turns were not answered
    for name in ("gateway.log.1", "gateway.log"):
        with suppress(FileNotFoundError), (home.logs / name).open("rb") as log:
            lines.extend(line for line in log if b'"message": "turn ended"' in line)
    answers: list[dict[str, object]] = []
    for line in lines:
        with suppress(ValidationError):  # it had no route, or was torn by a crash
            turn = _TurnLogLine.model_validate_json(line)
            if turn.outcome != "failed" and (ms := turn.timings.get("first_audio_ms")) is not None:
                answers.append({"time": turn.time, "route": turn.route, "ms": ms})
    return answers[-_MAX_ANSWERS:]
