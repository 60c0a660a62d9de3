"""Every route, put together."""

from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from services.gateway.build import WEB
from services.gateway.http import errors, pages
from services.gateway.http.access import Access
from services.gateway.http.api import (
    board,
    device,
    devices,
    household,
    media,
    owner,
    services,
    voices,
)
from services.gateway.http.deps import RouteDeps
from services.gateway.http.guard import Guard
from services.gateway.http.relay import Relay
from services.gateway.http.socket import pump
from services.gateway.session.connection import ClientConnection


def build_app(parts: RouteDeps) -> Guard:
    access = Access(parts.home, parts.devices, parts.owner)

    async def talk(socket: WebSocket) -> None:
        await pump(
            socket, ClientConnection(parts.sessions, lambda token: access.device(socket, token))
        )

    async def no_such_socket(socket: WebSocket) -> None:
        await socket.send_denial_response(PlainTextResponse("The socket is at /ws.", 404))

    groups = (pages, device, voices, board, media, owner, devices, household, services)
    routes = [
        *(route for group in groups for route in group.routes(parts, access)),
        Route("/v1/{path:path}", Relay(parts), methods=["GET", "POST"]),
        WebSocketRoute("/ws", talk),
        WebSocketRoute("/{path:path}", no_such_socket),
        Mount("/", StaticFiles(directory=WEB / "static")),
    ]
    app = Starlette(routes=routes, exception_handlers=errors.HANDLERS)
    return Guard(app, parts.household.at_start.gateway, lambda: parts.owner.has_password)
