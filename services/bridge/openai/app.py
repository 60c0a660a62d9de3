"""Serves the `/v1` routes on a Unix socket."""

import socket
from collections.abc import Awaitable, Callable

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from common.network.disconnects import cancel_on_disconnect
from common.network.openai_errors import ApiError
from common.network.server import HttpServer
from common.runtime.errors import UserError
from services.bridge.context import BridgeContext
from services.bridge.openai import chat, speech, transcriptions
from services.bridge.openai.responses import as_api_error

_MODELS = ("inglenook", "inglenook-stt", "inglenook-tts")


async def serve_routes(bridge: BridgeContext) -> None:
    (path := bridge.live_config.home.bridge_socket).unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    await HttpServer(_build(bridge)).serve([listener])


def _build(bridge: BridgeContext) -> Starlette:
    def post(path: str, answer: Callable[[BridgeContext, Request], Awaitable[Response]]) -> Route:
        async def endpoint(request: Request) -> Response:
            await request.body()
            return await cancel_on_disconnect(request, answer(bridge, request))

        return Route(path, endpoint, methods=["POST"])

    routes = [
        post("/v1/audio/transcriptions", transcriptions.answer),
        post("/v1/audio/speech", speech.answer),
        post("/v1/chat/completions", chat.answer),
        Route("/v1/models", _list_models),
        Route("/v1/models/{name}", _show_model),
    ]
    handled = (UserError, ValidationError, HTTPException, ClientDisconnect, Exception)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(handled, _error_response))
    app.router.redirect_slashes = False  # a redirect would point at the bridge's own socket
    return app


async def _error_response(_: Request, error: Exception) -> Response:
    return as_api_error(error).response()


async def _list_models(_: Request) -> Response:
    return JSONResponse({"object": "list", "data": [_model(name) for name in _MODELS]})


async def _show_model(request: Request) -> Response:
    if (name := request.path_params["name"]) not in _MODELS:
        raise ApiError(404, f"The models are {', '.join(_MODELS)}.", "model_not_found", "model")
    return JSONResponse(_model(name))


def _model(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "inglenook"}
