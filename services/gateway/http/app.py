"""The routes."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from common.database import CannotStore
from common.home import Home
from common.speech.phrases import PHRASES, Voiced
from services.gateway.auth.devices import Devices
from services.gateway.http.guard import Guard
from services.gateway.http.health import Health
from services.gateway.http.metrics import Metrics
from services.gateway.http.socket import pump
from services.gateway.session.connection import Connection
from services.gateway.session.registry import Sessions

_WEB = Path(__file__).parent.parent / "web"
_COOKIE_LIFETIME_S = 400 * 24 * 60 * 60  # the longest that browsers allow
_USED = "This address has been used, or has expired. Run `inglenook link` for a new one."


def build_app(
    home: Home,
    devices: Devices,
    sessions: Sessions,
    check_health: Callable[[], Awaitable[Health]],
    fillers_for: Callable[[int | None], Mapping[str, Voiced]],
    metrics: Metrics,
) -> ASGIApp:
    # Cookies take no notice of ports, so two homes on one machine need two names.
    cookie = f"inglenook-{home.id}"

    async def sign_in(request: Request) -> Response:
        response = RedirectResponse("/", status_code=303)
        if request.method == "HEAD":  # a link checker must not use the code up
            return response
        code_is_good = devices.redeem(request.path_params["code"])
        if devices.identify(request.cookies.get(cookie)):
            return response
        if not code_is_good:
            return PlainTextResponse(_USED, status_code=403)
        token = devices.add("browser")
        response.set_cookie(cookie, token, _COOKIE_LIFETIME_S, httponly=True, samesite="strict")
        return response

    async def talk(socket: WebSocket) -> None:
        stored = socket.cookies.get(cookie)
        await pump(socket, Connection(sessions, lambda token: devices.identify(token or stored)))

    async def phrase(request: Request) -> Response:
        device = devices.identify(request.cookies.get(cookie))
        return _phrase(fillers_for(device.id if device else None), request)

    async def no_such_socket(socket: WebSocket) -> None:
        await socket.send_denial_response(PlainTextResponse("The socket is at /ws.", 404))

    routes = [
        Route("/signin/{code}", sign_in),
        Route("/healthz", partial(_healthz, check_health)),
        Route("/metrics", metrics.serve),
        Route("/phrases/{name}", phrase),
        WebSocketRoute("/ws", talk),
        WebSocketRoute("/{path:path}", no_such_socket),
        Mount("/", StaticFiles(directory=_WEB, html=True)),
    ]
    return Guard(Starlette(routes=routes, exception_handlers={CannotStore: _cannot_store}))


async def _cannot_store(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), status_code=507)


async def _healthz(check_health: Callable[[], Awaitable[Health]], _: Request) -> Response:
    health = await check_health()
    return JSONResponse(health.model_dump(), status_code=200 if health.ok else 503)


def _phrase(ready_made: Mapping[str, Voiced], request: Request) -> Response:
    if (text := PHRASES.get(request.path_params["name"])) is None:
        return PlainTextResponse("There is no such phrase.", status_code=404)
    if text not in ready_made:
        return PlainTextResponse("No voice has made it yet. Try again soon.", status_code=503)
    return Response(ready_made[text].pcm, media_type="application/octet-stream")
