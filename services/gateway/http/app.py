"""Builds the gateway's ASGI app from its routes and middleware."""

from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from services.gateway.http import errors, pages
from services.gateway.http.access import AccessControl
from services.gateway.http.api import board, devices, household, media, owner, services, voices
from services.gateway.http.deps import RouteDeps
from services.gateway.http.guard import SecurityMiddleware
from services.gateway.http.openai_proxy import OpenAiProxy
from services.gateway.http.websocket import serve_websocket
from services.gateway.session.connection import ClientConnection
from services.gateway.web_files import WEB


def build_app(deps: RouteDeps) -> SecurityMiddleware:
    access = AccessControl(deps.home, deps.devices, deps.owner)

    async def websocket(socket: WebSocket) -> None:
        connection = ClientConnection(deps.sessions, lambda token: access.device(socket, token))
        await serve_websocket(socket, connection)

    async def no_such_socket(socket: WebSocket) -> None:
        await socket.send_denial_response(PlainTextResponse("The socket is at /ws.", 404))

    for module in (pages, devices, voices, board, media, owner, household, services):
        module.add_routes(deps, access)
    devices.add_admin_routes(deps, access)
    routes = [
        *access.routes,
        Route("/v1/{path:path}", OpenAiProxy(deps), methods=["GET", "POST"]),
        WebSocketRoute("/ws", websocket),
        WebSocketRoute("/{path:path}", no_such_socket),
        Mount("/", StaticFiles(directory=WEB / "static")),
    ]
    app = Starlette(routes=routes, exception_handlers=errors.HANDLERS)
    section = deps.live_config.at_start.gateway
    return SecurityMiddleware(app, section, lambda: deps.owner.has_password)
