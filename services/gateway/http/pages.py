"""The three pages. None holds anything of the household's until its script has signed in."""

import html
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from services.gateway.build import WEB, build_mark
from services.gateway.http.access import Access, Who
from services.gateway.http.deps import RouteDeps
from services.gateway.http.guard import SET_UP, host_of, is_from_this_machine

_NO_HTTPS = "HTTPS is not being served. Run `inglenook link` on the box to see why."


def routes(parts: RouteDeps, access: Access) -> list[Route]:
    doors = parts.doors

    async def kiosk(_: Request) -> Response:
        return _page("kiosk", build=build_mark())

    async def admin(_: Request) -> Response:
        return _page("admin")

    async def set_up(request: Request) -> Response:
        if not (way := doors.doorway).https_url:
            return PlainTextResponse(_NO_HTTPS, status_code=503)
        url = way.https_url if is_from_this_machine(request) else doors.secure_url(host_of(request))
        steps = "" if way.fingerprint else "hidden"
        return _page("setup", url=url, fingerprint=way.fingerprint or "", steps=steps)

    async def authority(_: Request) -> Response:
        if not doors.tls.authority:
            return PlainTextResponse("There is no household authority.", status_code=404)
        # Safari offers to install this type. Android wants the file saved, and opened in Settings.
        return Response(doors.tls.authority.pem, media_type="application/x-x509-ca-cert")

    return [
        access.route("GET /", Who.ANYONE, kiosk),
        access.route("GET /admin", Who.ANYONE, admin),
        access.route(f"GET {SET_UP}", Who.ANYONE, set_up),
        access.route(f"GET {SET_UP}/authority.crt", Who.ANYONE, authority),
    ]


def _page(name: str, **values: str) -> Response:
    template = Template((WEB / f"{name}.html").read_text(encoding="utf-8"))
    return HTMLResponse(template.substitute({k: html.escape(v) for k, v in values.items()}))
