"""The routes for signing in, pairing, configuring and removing devices."""

import io

import segno
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from common.runtime.errors import UserError
from services.gateway.auth.devices import Device
from services.gateway.auth.settings import DeviceSettings
from services.gateway.http.access import AccessControl, Allow, read_json
from services.gateway.http.deps import RouteDeps
from services.gateway.http.guard import source_of

_USED = "This address has been used, or has expired. Run `inglenook link` for a new one."


class _Approval(BaseModel):
    code: str
    name: str


def add_routes(deps: RouteDeps, access: AccessControl) -> None:
    devices = deps.devices

    @access.route("GET /signin/{code}", Allow.ANYONE)
    async def sign_in(request: Request) -> Response:
        response = RedirectResponse("/", status_code=303)
        if request.method == "HEAD":  # a link checker must not use the code up
            return response
        code_is_good = deps.codes.redeem("device", request.path_params["code"])
        if access.device(request):
            return response
        if not code_is_good:
            return PlainTextResponse(_USED, status_code=403)
        return access.with_cookie(response, request, "device", devices.add("browser"))

    @access.route("POST /api/pairing", Allow.ANYONE)
    async def pair(request: Request) -> Response:
        """The page polls this until the code is null. It also renews a paired device's cookie."""
        token, code = access.cookie(request, "device"), None
        if not (token and devices.identify(token)):
            token, code = devices.request(token, source_of(request))
        return access.with_cookie({"code": code}, request, "device", token)

    @access.route("GET /api/device", Allow.DEVICE)
    async def settings(request: Request) -> DeviceSettings:
        return devices.settings_of(access.require_device(request).id)

    @access.route("PATCH /api/device", Allow.DEVICE)
    async def change(request: Request) -> DeviceSettings:
        changes = await read_json(request, DeviceSettings)
        if changes.voice:
            voice = await deps.voices.prepare(changes.voice)
            changes = changes.model_copy(update={"voice": voice.name})
        devices.change(access.require_device(request).id, changes)
        deps.sessions.refresh()
        return await settings(request)


def add_admin_routes(deps: RouteDeps, access: AccessControl) -> None:
    devices = deps.devices

    @access.route("GET /admin/api/devices", Allow.OWNER)
    async def listing(_: Request) -> object:
        connected = deps.sessions.connected_devices()
        rows = [
            vars(one)
            | {"last_used": devices.last_used(one.id), "connected": str(one.id) in connected}
            for one in devices.all()
        ]
        return {"devices": rows, "doorway": deps.listeners.access_info.model_dump(exclude={"id"})}

    @access.route("POST /admin/api/devices", Allow.OWNER)
    async def approve(request: Request) -> Device:
        approval = await read_json(request, _Approval)
        return devices.approve(approval.code, approval.name)

    @access.route("DELETE /admin/api/devices/{id:int}", Allow.OWNER)
    async def revoke(request: Request) -> None:
        if not (known := [one for one in devices.all() if one.id == request.path_params["id"]]):
            raise UserError("There is no such device. It may have been removed already.")
        devices.revoke(known[0].id)
        deps.sessions.refresh()

    @access.route("GET /admin/api/qr.svg", Allow.OWNER)
    async def qr_code(_: Request) -> Response:
        if not (urls := deps.listeners.access_info.tablet_urls):
            return Response(status_code=204)
        segno.make_qr(urls[0]).save(drawn := io.BytesIO(), kind="svg", light="white", omitsize=True)
        return Response(drawn.getvalue(), media_type="image/svg+xml")
