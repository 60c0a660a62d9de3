"""The routes."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from common.home import Home
from services.gateway.auth.devices import Devices
from services.gateway.http.guard import Guard
from services.gateway.http.socket import pump
from services.gateway.session.connection import Connection
from services.gateway.session.registry import Sessions

_WEB = Path(__file__).parent.parent / "web"
_COOKIE_LIFETIME_S = 400 * 24 * 60 * 60  # the longest that browsers allow
_USED = "This address has been used, or has expired. Run `inglenook link` for a new one."


def build_app(home: Home, devices: Devices, sessions: Sessions) -> ASGIApp:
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

    async def no_such_socket(socket: WebSocket) -> None:
        await socket.send_denial_response(PlainTextResponse("The socket is at /ws.", 404))

    routes = [
        Route("/signin/{code}", sign_in),
        WebSocketRoute("/ws", talk),
        WebSocketRoute("/{path:path}", no_such_socket),
        Mount("/", StaticFiles(directory=_WEB, html=True)),
    ]
    return Guard(Starlette(routes=routes))
