"""The turns' timings, in Prometheus's format. They hold no words and name no device."""

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Counter, Histogram
from prometheus_client import generate_latest as render
from starlette.requests import Request
from starlette.responses import Response

from common.protocol import End

_BUCKETS_S = (0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 2, 3, 5, 10, 30)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._turns = Counter(
            "inglenook_turns",
            "Turns that have ended.",
            ["route", "outcome"],
            registry=self._registry,
        )
        self._stages = Histogram(
            "inglenook_stage_seconds",
            "From the end of a question until a stage of its turn was reached.",
            ["route", "stage"],
            buckets=_BUCKETS_S,
            registry=self._registry,
        )

    def count(self, end: End) -> None:
        route = end.route or "none"
        self._turns.labels(route, end.outcome).inc()
        for stage, ms in end.timings.items():
            self._stages.labels(route, stage.removesuffix("_ms")).observe(ms / 1000)

    async def serve(self, _: Request) -> Response:
        return Response(render(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
