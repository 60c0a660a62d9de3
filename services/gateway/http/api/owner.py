"""The routes that sign the owner in and out, and set the first password."""

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from services.gateway.auth.errors import NotSignedIn
from services.gateway.auth.owner import check_password
from services.gateway.http.access import AccessControl, Allow, read_json
from services.gateway.http.deps import RouteDeps
from services.gateway.http.guard import source_of

_IS_SET = "There is a password already. To reset it, run `inglenook password` on the box."
_NO_CODE = "Open the set-up address that `inglenook link` prints, or run `inglenook password`."


class _Password(BaseModel):
    password: str
    code: str = ""


def add_routes(deps: RouteDeps, access: AccessControl) -> None:
    owner = deps.owner

    @access.route("GET /admin/api/session", Allow.ANYONE)
    async def state(request: Request) -> object:
        return {"has_password": owner.has_password, "signed_in": access.is_owner(request)}

    @access.route("POST /admin/api/session", Allow.ANYONE)
    async def sign_in(request: Request) -> Response:
        given = await read_json(request, _Password)
        token = await owner.sign_in(given.password, source_of(request))
        return access.with_cookie(None, request, "owner", token)

    @access.route("DELETE /admin/api/session", Allow.OWNER)
    async def sign_out(request: Request) -> Response:
        owner.sign_out(access.cookie(request, "owner"))
        return access.with_cookie(None, request, "owner", "")

    @access.route("POST /admin/api/password", Allow.ANYONE)
    async def first_password(request: Request) -> Response:
        """Needs a printed code, since any user or program on the machine can reach loopback."""
        given = await read_json(request, _Password)
        if owner.has_password:
            raise NotSignedIn(_IS_SET)
        check_password(given.password)
        if not deps.codes.redeem("owner", given.code):
            raise NotSignedIn(_NO_CODE)
        await owner.set_password(given.password)
        await deps.listeners.refresh()
        return await sign_in(request)
