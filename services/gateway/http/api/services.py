"""The routes that tell how the services are doing, and restart one."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from common.bus.requester import Requester
from common.messages.watchdog import CheckServices, Restart, ServicesState
from services.gateway.http.access import Access, Who
from services.gateway.http.answer_times import answer_times
from services.gateway.http.deps import RouteDeps
from services.gateway.http.health import check_health

_WITHIN_S = 5.0


def routes(parts: RouteDeps, access: Access) -> list[Route]:
    async def ask_watchdog(request: CheckServices | Restart) -> object:
        async with Requester(parts.home, "watchdog") as watchdog:
            return (await watchdog.call(request, ServicesState)).model_dump(exclude={"id"})

    async def healthz(_: Request) -> Response:
        health = await check_health(parts.home, parts.services)
        return JSONResponse(health.model_dump(), status_code=200 if health.ok else 503)

    async def states(_: Request) -> object:
        return await ask_watchdog(CheckServices(deadline_s=_WITHIN_S))

    async def restart(request: Request) -> object:
        return await ask_watchdog(
            Restart(service=request.path_params["name"], deadline_s=_WITHIN_S)
        )

    async def times(_: Request) -> object:
        return {"answers": await asyncio.to_thread(answer_times, parts.home)}

    return [
        access.route("GET /healthz", Who.HOUSE, healthz),
        access.route("GET /metrics", Who.HOUSE, parts.metrics.serve),
        access.route("GET /admin/api/services", Who.OWNER, states),
        access.route("POST /admin/api/services/{name}/restart", Who.OWNER, restart),
        access.route("GET /admin/api/times", Who.OWNER, times),
    ]
