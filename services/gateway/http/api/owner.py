"""Signing the owner in and out, and the first password."""

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from services.gateway.auth.owner import check_password
from services.gateway.auth.refusals import NotSignedIn
from services.gateway.http.access import Access, Who, read
from services.gateway.http.deps import RouteDeps
from services.gateway.http.guard import source_of

_IS_SET = "There is a password already. To reset it, run `inglenook password` on the box."
_NO_CODE = "Open the set-up address that `inglenook link` prints, or run `inglenook password`."


class _Password(BaseModel):
    password: str
    code: str = ""


def routes(parts: RouteDeps, access: Access) -> list[Route]:
    owner = parts.owner

    async def state(request: Request) -> object:
        return {"has_password": owner.has_password, "signed_in": access.is_owner(request)}

    async def sign_in(request: Request) -> Response:
        token = await owner.sign_in((await read(request, _Password)).password, source_of(request))
        return access.with_cookie(None, request, "owner", token)

    async def sign_out(request: Request) -> Response:
        owner.sign_out(access.cookie(request, "owner"))
        return access.with_cookie(None, request, "owner", "")

    async def first_password(request: Request) -> Response:
        """It takes a printed code, since any user or program of the machine can reach loopback."""
        given = await read(request, _Password)
        if owner.has_password:
            raise NotSignedIn(_IS_SET)
        check_password(given.password)
        if not parts.codes.redeem("owner", given.code):
            raise NotSignedIn(_NO_CODE)
        await owner.set_password(given.password)
        await parts.doors.look()
        return await sign_in(request)

    return [
        access.route("GET /admin/api/session", Who.ANYONE, state),
        access.route("POST /admin/api/session", Who.ANYONE, sign_in),
        access.route("DELETE /admin/api/session", Who.OWNER, sign_out),
        access.route("POST /admin/api/password", Who.ANYONE, first_password),
    ]
