"""Serves the kiosk, admin and setup pages. They hold no household data until signed in."""

import html
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from services.gateway.http.access import AccessControl, Allow
from services.gateway.http.deps import RouteDeps
from services.gateway.http.guard import SETUP_PATH, host_of, is_from_this_machine
from services.gateway.web_files import WEB, build_hash

_NO_HTTPS = "HTTPS is not being served. Run `inglenook link` on the box to see why."


def add_routes(deps: RouteDeps, access: AccessControl) -> None:
    listeners = deps.listeners

    @access.route("GET /", Allow.ANYONE)
    async def kiosk(_: Request) -> Response:
        return _page("kiosk", build=build_hash())

    @access.route("GET /admin", Allow.ANYONE)
    async def admin(_: Request) -> Response:
        return _page("admin")

    @access.route(f"GET {SETUP_PATH}", Allow.ANYONE)
    async def set_up(request: Request) -> Response:
        if not (info := listeners.access_info).https_url:
            return PlainTextResponse(_NO_HTTPS, status_code=503)
        is_local = is_from_this_machine(request)
        url = info.https_url if is_local else listeners.secure_url(host_of(request))
        steps = "" if info.fingerprint else "hidden"
        return _page("setup", url=url, fingerprint=info.fingerprint or "", steps=steps)

    @access.route(f"GET {SETUP_PATH}/authority.crt", Allow.ANYONE)
    async def authority(_: Request) -> Response:
        if not listeners.tls.authority:
            return PlainTextResponse("There is no household authority.", status_code=404)
        # Safari offers to install this type. Android wants the file saved, and opened in Settings.
        return Response(listeners.tls.authority.pem, media_type="application/x-x509-ca-cert")


def _page(name: str, **values: str) -> Response:
    template = Template((WEB / f"{name}.html").read_text(encoding="utf-8"))
    return HTMLResponse(template.substitute({k: html.escape(v) for k, v in values.items()}))
