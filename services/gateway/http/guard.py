"""Checks each request's host, origin and scheme before it reaches a route."""

import re
from collections.abc import Callable
from ipaddress import ip_network
from typing import cast

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from common.config.settings import LOOPBACK_HOSTS, GatewaySection
from common.network.addresses import Address, as_address, own_names
from common.network.openai_errors import ApiError

SETUP_PATH = "/setup"
_SETUP_FILES = re.compile(rf"{SETUP_PATH}(/authority\.crt)?|/common/[\w-]+\.(css|svg|woff2)")
_HOST = re.compile(r"(?:([a-z0-9.-]+)|\[([0-9a-f:.]+)\])(?::[0-9]{1,5})?")
_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-proto", "x-real-ip")

_POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_RESPONSE_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "microphone=(self), camera=(), geolocation=()",
    "Referrer-Policy": "same-origin",  # with none at all, some browsers send "Origin: null"
    "X-Content-Type-Options": "nosniff",
}


def is_secure(request: HTTPConnection) -> bool:
    return request.scope["scheme"] in ("https", "wss")


def host_of(request: HTTPConnection) -> str:
    found = _HOST.fullmatch(request.headers.get("host", "").lower())
    return (found[1] or found[2]) if found else ""


def is_from_this_machine(request: HTTPConnection) -> bool:
    peer = _peer(request)
    is_direct = not _is_forwarded(request) and host_of(request) in LOOPBACK_HOSTS
    return bool(peer and peer.is_loopback) and is_direct


def source_of(request: HTTPConnection) -> str:
    """Returns the key for rate limits. All of loopback counts as one, as does an IPv6 /64."""
    if not (address := _peer(request)):
        return "unknown"
    if address.is_loopback:
        return "this machine"
    return str(ip_network((address, 64), strict=False) if address.version == 6 else address)


class SecurityMiddleware:
    """Refuses cross-site requests and plain HTTP from the LAN, and adds security headers."""

    def __init__(self, app: ASGIApp, section: GatewaySection, is_open: Callable[[], bool]) -> None:
        self.app = app
        self._section = section
        self._is_open = is_open
        self._proxies = [ip_network(one) for one in section.proxies]
        unwrap = ProxyHeadersMiddleware(self._admit, list(section.proxies))  # type: ignore[arg-type]
        self._behind_proxy = cast(ASGIApp, unwrap)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        request, app = HTTPConnection(scope), self._behind_proxy
        peer = _peer(request)
        if _is_forwarded(request) and not any(peer and peer in one for one in self._proxies):
            refusal = f"This came through a proxy at {peer}. Add that to gateway.proxies."
            app = PlainTextResponse(refusal, status_code=403)
        await app(scope, receive, send_with_headers)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        is_exposed = not is_secure(request) and not is_from_this_machine(request)
        if is_exposed and scope["path"] in ("/", "/admin"):
            scope["path"] = SETUP_PATH
        refusal = self._host_refusal(request) or _csrf_refusal(request)
        if is_exposed and not (scope["type"] == "http" and _SETUP_FILES.fullmatch(scope["path"])):
            refusal = refusal or f"Plain HTTP serves only {SETUP_PATH}, which leads on to HTTPS."
        app = PlainTextResponse(refusal, status_code=403) if refusal else self.app
        if refusal and scope["path"].startswith("/v1/"):
            app = ApiError(403, refusal).response()
        await app(scope, receive, send)

    def _host_refusal(self, request: HTTPConnection) -> str | None:
        if is_from_this_machine(request):
            return None
        # DNS rebinding needs a name, so any IP address is accepted.
        host = host_of(request)
        if not as_address(host) and host not in ("localhost", *self._section.names, *own_names()):
            return (
                "Inglenook does not answer to this name. "
                "Use the address that `inglenook link` prints, or add the name to gateway.names."
            )
        if not self._is_open():
            return "Only the box itself is served until `inglenook password` has been run on it."
        return None


def _peer(request: HTTPConnection) -> Address | None:
    return as_address(request.client.host) if request.client else None


def _is_forwarded(request: HTTPConnection) -> bool:
    return any(name in request.headers for name in _FORWARDED)


def _csrf_refusal(request: HTTPConnection) -> str | None:
    """Refuses other origins, even on this host, since cookies are shared between its ports."""
    headers = request.headers
    own = f"{'https' if is_secure(request) else 'http'}://{headers.get('host')}".lower()
    if headers.get("origin", own).lower() != own:
        return "Inglenook answers only its own page. Use the address that it printed."
    # Cross-site JSON needs a CORS preflight, which is never granted.
    is_json = headers.get("content-type", "").partition(";")[0].strip() == "application/json"
    takes_cookies = not request.scope["path"].startswith("/v1/")
    if request.scope.get("method", "GET") not in ("GET", "HEAD") and takes_cookies and not is_json:
        return "Send this request with Content-Type: application/json."
    return None
