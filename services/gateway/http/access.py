"""Identifies the caller of each route, from a cookie or a bearer token."""

from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import TypeVar

from pydantic import BaseModel
from pydantic_core import to_json
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Route

from common.storage.home import Home
from services.gateway.auth.codes import Role
from services.gateway.auth.devices import Device, Devices
from services.gateway.auth.errors import NOT_PAIRED, NotSignedIn
from services.gateway.auth.owner import SESSION_S, OwnerAccount
from services.gateway.http.guard import is_from_this_machine, is_secure

MAX_BODY = 32 * 1024

M = TypeVar("M", bound=BaseModel)
H = TypeVar("H", bound=Callable[[Request], Awaitable[object]])

# The gateway expires devices itself, so their cookie lasts as long as browsers allow.
_COOKIE_S = {"device": 400 * 24 * 60 * 60, "owner": SESSION_S}


class Allow(Enum):
    """The callers that a route accepts."""

    ANYONE = auto()
    LOCAL_OR_SIGNED_IN = auto()  # this machine, a device or the owner
    SIGNED_IN = auto()  # a device or the owner
    DEVICE = auto()
    OWNER = auto()


class AccessControl:
    """Collects the routes, checks each request's caller, and sets the sign-in cookies."""

    def __init__(self, home: Home, devices: Devices, owner: OwnerAccount) -> None:
        self.routes: list[Route] = []
        self._home_id = home.id
        self._devices = devices
        self._owner = owner

    def route(self, line: str, who: Allow) -> Callable[[H], H]:
        """Registers a handler for "METHOD /path". Unless it returns a `Response`, JSON is sent."""
        method, path = line.split()

        def register(handler: H) -> H:
            async def endpoint(request: Request) -> Response:
                self._check(request, who)
                return as_response(await handler(request))

            self.routes.append(Route(path, endpoint, methods=[method], max_body_size=MAX_BODY))
            return handler

        return register

    def cookie(self, request: HTTPConnection, role: Role) -> str | None:
        return request.cookies.get(self._cookie_name(request, role))

    def with_cookie(self, result: object, request: Request, role: Role, token: str) -> Response:
        """Returns `result` as a response that sets the cookie. An empty token deletes it."""
        response = as_response(result)
        response.set_cookie(
            self._cookie_name(request, role),
            token,
            max_age=_COOKIE_S[role] if token else 0,
            secure=is_secure(request),
            httponly=True,
            samesite="strict",
        )
        return response

    def device(self, request: HTTPConnection, token: str | None = None) -> Device | None:
        token = token or bearer_token(request) or self.cookie(request, "device")
        return self._devices.identify(token)

    def require_device(self, request: Request) -> Device:
        if device := self.device(request):
            return device
        raise NotSignedIn(NOT_PAIRED)

    def is_owner(self, request: Request) -> bool:
        return self._owner.is_signed_in(self.cookie(request, "owner"))

    def _check(self, request: Request, who: Allow) -> None:
        is_local = who is Allow.LOCAL_OR_SIGNED_IN and is_from_this_machine(request)
        if who is Allow.ANYONE or is_local:
            return
        if who is not Allow.DEVICE and self.is_owner(request):
            return
        if who is Allow.OWNER:
            raise NotSignedIn("Sign in with the owner's password.")
        self.require_device(request)

    def _cookie_name(self, request: HTTPConnection, role: Role) -> str:
        # Cookies take no notice of ports, so two homes on one machine need two names.
        name = f"inglenook-{self._home_id}{'-owner' if role == 'owner' else ''}"
        return f"__Host-{name}" if is_secure(request) else name  # which plain HTTP cannot set


def bearer_token(request: HTTPConnection) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else ""


def as_response(result: object) -> Response:
    if isinstance(result, Response):
        return result
    return Response(to_json({} if result is None else result), media_type="application/json")


async def read_json(request: Request, model: type[M]) -> M:
    return model.model_validate_json(await request.body())
