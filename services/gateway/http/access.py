"""Who is asking, and the routes that check it."""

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
from services.gateway.auth.owner import SESSION_S, Owner
from services.gateway.auth.refusals import PAIR_IT, NotSignedIn
from services.gateway.http.guard import is_from_this_machine, is_secure

MAX_BODY = 32 * 1024

M = TypeVar("M", bound=BaseModel)

# The gateway ends a device's sign-in, so its cookie lasts the longest that browsers allow.
_COOKIE_S = {"device": 400 * 24 * 60 * 60, "owner": SESSION_S}


class Who(Enum):
    ANYONE = auto()
    HOUSE = auto()  # this machine, a device or the owner
    MEMBER = auto()  # a device or the owner
    DEVICE = auto()
    OWNER = auto()


class Access:
    def __init__(self, home: Home, devices: Devices, owner: Owner) -> None:
        self._home_id = home.id
        self._devices = devices
        self._owner = owner

    def route(self, line: str, who: Who, handler: Callable[[Request], Awaitable[object]]) -> Route:
        """`line` is a method and a path. A result that is no `Response` is sent as JSON."""
        method, path = line.split()

        async def endpoint(request: Request) -> Response:
            self._check(request, who)
            return as_response(await handler(request))

        return Route(path, endpoint, methods=[method], max_body_size=MAX_BODY)

    def cookie(self, request: HTTPConnection, role: Role) -> str | None:
        return request.cookies.get(self._cookie_name(request, role))

    def with_cookie(self, result: object, request: Request, role: Role, token: str) -> Response:
        """An empty token deletes the cookie."""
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
        return self._devices.identify(token or bearer_of(request) or self.cookie(request, "device"))

    def own_device(self, request: Request) -> Device:
        if device := self.device(request):
            return device
        raise NotSignedIn(PAIR_IT)

    def is_owner(self, request: Request) -> bool:
        return self._owner.knows(self.cookie(request, "owner"))

    def _check(self, request: Request, who: Who) -> None:
        if who is Who.ANYONE or (who is Who.HOUSE and is_from_this_machine(request)):
            return
        if who is not Who.DEVICE and self.is_owner(request):
            return
        if who is Who.OWNER:
            raise NotSignedIn("Sign in with the owner's password.")
        self.own_device(request)

    def _cookie_name(self, request: HTTPConnection, role: Role) -> str:
        # Cookies take no notice of ports, so two homes on one machine need two names.
        name = f"inglenook-{self._home_id}{'-owner' if role == 'owner' else ''}"
        return f"__Host-{name}" if is_secure(request) else name  # which plain HTTP cannot set


def bearer_of(request: HTTPConnection) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else ""


def as_response(result: object) -> Response:
    if isinstance(result, Response):
        return result
    return Response(to_json({} if result is None else result), media_type="application/json")


async def read(request: Request, model: type[M]) -> M:
    return model.model_validate_json(await request.body())
