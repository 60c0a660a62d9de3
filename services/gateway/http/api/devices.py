"""The owner's routes for devices."""

import io

import segno
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from common.runtime.errors import UserError
from services.gateway.auth.devices import Device
from services.gateway.http.access import Access, Who, read
from services.gateway.http.deps import RouteDeps


class _Approval(BaseModel):
    code: str
    name: str


def routes(parts: RouteDeps, access: Access) -> list[Route]:
    devices = parts.devices

    async def listing(_: Request) -> object:
        connected = parts.sessions.connected_devices()
        rows = [
            vars(one)
            | {"last_used": devices.last_used(one.id), "connected": str(one.id) in connected}
            for one in devices.all()
        ]
        return {"devices": rows, "doorway": parts.doors.doorway.model_dump(exclude={"id"})}

    async def approve(request: Request) -> Device:
        approval = await read(request, _Approval)
        return devices.approve(approval.code, approval.name)

    async def revoke(request: Request) -> None:
        if not (known := [one for one in devices.all() if one.id == request.path_params["id"]]):
            raise UserError("There is no such device. It may have been removed already.")
        devices.revoke(known[0].id)
        parts.sessions.refresh()

    async def qr_code(_: Request) -> Response:
        if not (urls := parts.doors.doorway.tablet_urls):
            return Response(status_code=204)
        segno.make_qr(urls[0]).save(drawn := io.BytesIO(), kind="svg", light="white", omitsize=True)
        return Response(drawn.getvalue(), media_type="image/svg+xml")

    return [
        access.route("GET /admin/api/devices", Who.OWNER, listing),
        access.route("POST /admin/api/devices", Who.OWNER, approve),
        access.route("DELETE /admin/api/devices/{id:int}", Who.OWNER, revoke),
        access.route("GET /admin/api/qr.svg", Who.OWNER, qr_code),
    ]
