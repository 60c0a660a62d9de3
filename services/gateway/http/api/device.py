"""A device's own routes: getting in, and its settings."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from services.gateway.auth.settings import DeviceSettings
from services.gateway.http.access import Access, Who, read
from services.gateway.http.deps import RouteDeps
from services.gateway.http.guard import source_of

_USED = "This address has been used, or has expired. Run `inglenook link` for a new one."


def routes(parts: RouteDeps, access: Access) -> list[Route]:
    devices = parts.devices

    async def sign_in(request: Request) -> Response:
        response = RedirectResponse("/", status_code=303)
        if request.method == "HEAD":  # a link checker must not use the code up
            return response
        code_is_good = parts.codes.redeem("device", request.path_params["code"])
        if access.device(request):
            return response
        if not code_is_good:
            return PlainTextResponse(_USED, status_code=403)
        return access.with_cookie(response, request, "device", devices.add("browser"))

    async def pair(request: Request) -> Response:
        """The page asks again until it has no code. That also renews a paired one's cookie."""
        token, code = access.cookie(request, "device"), None
        if not (token and devices.identify(token)):
            token, code = devices.request(token, source_of(request))
        return access.with_cookie({"code": code}, request, "device", token)

    async def settings(request: Request) -> DeviceSettings:
        return devices.settings_of(access.own_device(request).id)

    async def change(request: Request) -> DeviceSettings:
        changes = await read(request, DeviceSettings)
        if changes.voice:
            voice = await parts.voices.choices.prepare(changes.voice)
            changes = changes.model_copy(update={"voice": voice.name})
        devices.change(access.own_device(request).id, changes)
        parts.sessions.refresh()
        return await settings(request)

    return [
        access.route("GET /signin/{code}", Who.ANYONE, sign_in),
        access.route("POST /api/pairing", Who.ANYONE, pair),
        access.route("GET /api/device", Who.DEVICE, settings),
        access.route("PATCH /api/device", Who.DEVICE, change),
    ]
