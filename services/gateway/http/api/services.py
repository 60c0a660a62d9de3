"""The routes that report on the services, and restart one."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from common.bus.requester import Requester
from common.messages.watchdog import CheckServices, Restart, ServicesState
from services.gateway.http.access import AccessControl, Allow
from services.gateway.http.deps import RouteDeps
from services.gateway.http.health import check_health
from services.gateway.http.metrics import answer_times

_WITHIN_S = 5.0


def add_routes(deps: RouteDeps, access: AccessControl) -> None:
    async def ask_watchdog(request: CheckServices | Restart) -> object:
        async with Requester(deps.home, "watchdog") as watchdog:
            return (await watchdog.call(request, ServicesState)).model_dump(exclude={"id"})

    @access.route("GET /healthz", Allow.LOCAL_OR_SIGNED_IN)
    async def healthz(_: Request) -> Response:
        health = await check_health(deps.home, deps.services)
        return JSONResponse(health, status_code=200 if health["ok"] else 503)

    @access.route("GET /metrics", Allow.LOCAL_OR_SIGNED_IN)
    async def metrics(_: Request) -> Response:
        return deps.metrics.response()

    @access.route("GET /admin/api/services", Allow.OWNER)
    async def states(_: Request) -> object:
        return await ask_watchdog(CheckServices(deadline_s=_WITHIN_S))

    @access.route("POST /admin/api/services/{name}/restart", Allow.OWNER)
    async def restart(request: Request) -> object:
        name = request.path_params["name"]
        return await ask_watchdog(Restart(service=name, deadline_s=_WITHIN_S))

    @access.route("GET /admin/api/times", Allow.OWNER)
    async def times(_: Request) -> object:
        return {"answers": await asyncio.to_thread(answer_times, deps.home)}
