"""Every route and socket message, as a stranger, a device and the owner, over the house's HTTPS."""

import asyncio
import json
from contextlib import suppress
from unittest.mock import MagicMock

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from common.protocol import CLIENT_FRAMES
from services.gateway.http.app import build_app
from tests.support.stack import PASSWORD
from tests.support.waiting import until

OPEN, MEMBERS, OWNER = (200, 200, 200), (401, 200, 200), (401, 401, 200)
REFUSED = (401, 401, 400)  # the owner is let through, and told that there is no such thing
BY_TOKEN = (401, 401, 401)  # no cookie will do

# The statuses for a stranger, a device and the owner. Then any body, and any filled-in path.
ROUTES = {
    "GET /": (OPEN,),
    "GET /admin": (OPEN,),
    "GET /setup": (OPEN,),
    "GET /setup/authority.crt": (OPEN,),
    "GET /{path}": (OPEN, None, "/kiosk/main.js"),
    "GET /signin/{code}": ((403, 303, 403), None, "/signin/used"),
    "POST /api/pairing": (OPEN,),
    "GET /api/device": ((401, 200, 401),),
    "PATCH /api/device": ((401, 200, 401), {"gain": 2}),
    "GET /api/voices": (MEMBERS,),
    "POST /api/voices/sample": (MEMBERS, {"voice": ""}),
    "GET /phrases/{name}": ((401, 404, 404), None, "/phrases/none"),
    "GET /healthz": (MEMBERS,),
    "GET /metrics": (MEMBERS,),
    "POST /api/act": ((401, 400, 200), {"action": "memory.erase", "args": {"id": 0}}),
    "POST /api/announce": ((401, 400, 400), {"text": "Hello", "room": "nowhere"}),
    "GET /api/board": (MEMBERS,),
    "GET /api/lists": (MEMBERS,),
    "GET /api/lists.txt": (MEMBERS,),
    "GET /api/lists.csv": (MEMBERS,),
    "POST /api/media/ticket": ((401, 400, 401), {"session": "none"}),
    "GET /media/{ticket}": ((401, 404, 401), None, "/media/none"),
    "GET /v1/{path}": (BY_TOKEN, None, "/v1/models"),
    "POST /v1/{path}": (BY_TOKEN, {}, "/v1/chat/completions"),
    "GET /admin/api/memories": (OWNER,),
    "GET /admin/api/session": (OPEN,),
    "POST /admin/api/session": ((401, 401, 401), {"password": "wrong"}),
    "POST /admin/api/password": ((401, 401, 401), {"password": "taken over"}),
    "GET /admin/api/devices": (OWNER,),
    "POST /admin/api/devices": (REFUSED, {"code": "12345", "name": "x"}),
    "DELETE /admin/api/devices/{id}": (REFUSED, None, f"/admin/api/devices/{10**30}"),
    "GET /admin/api/qr.svg": (OWNER,),
    "GET /admin/api/household": (OWNER,),
    "PATCH /admin/api/household": (OWNER, {"place": "Leeds"}),
    "GET /admin/api/persona": (OWNER,),
    "PUT /admin/api/persona": (OWNER, {"text": "Name: Pip"}),
    "PUT /admin/api/voice": (OWNER, {"voice": "default"}),
    "GET /admin/api/services": (OWNER,),
    "POST /admin/api/services/{name}/restart": (REFUSED, None, "/admin/api/services/x/restart"),
    "GET /admin/api/times": (OWNER,),
    "DELETE /admin/api/session": (OWNER,),
}
SOCKETS = {"/ws", "/{path}"}
ON_PLAIN_HTTP = {"GET /", "GET /admin", "GET /setup", "GET /setup/authority.crt"}

# Each message, and the first thing that a device is told after it. A ping follows each,
# except `act`, whose answer it might overtake.
HELLO = {"type": "hello", "protocol": 1, "rate": 16000}
MESSAGES = {
    "hello": (HELLO, "out_of_order"),
    "listen": ({"turn": 1}, "state"),
    "ask": ({"turn": 1, "text": "Stop"}, "state"),
    "done": ({"turn": 1}, "out_of_order"),
    "cancel": ({"turn": 1}, "out_of_order"),
    "played": ({"turn": 1, "samples": 0}, "out_of_order"),
    "mic": ({"mode": "tap"}, "pong"),
    "act": ({"key": "k", "action": "a"}, "acted"),
    "reset": ({}, "sync"),
    "ping": ({}, "pong"),
    "audio": (bytes(2), "pong"),
}


def test_every_route_and_message_is_in_its_table():
    routes, sockets = set(), set()
    for route in build_app(MagicMock()).app.routes:
        if type(route).__name__ == "WebSocketRoute":
            sockets.add(route.path_format)
        else:
            methods = getattr(route, "methods", {"GET"}) - {"HEAD"}
            routes |= {f"{method} {route.path_format}" for method in methods}
    assert (routes, sockets) == (set(ROUTES), SOCKETS)
    assert set(MESSAGES) == {*CLIENT_FRAMES, "audio"}


def send(client, route, base="", **headers):
    method, path = route.split()
    _, body, filled = (*ROUTES[route], None, None)[:3]
    return client.request(method, base + (filled or path), json=body, headers=headers)


def cookies_of(client):
    return "; ".join(f"{name}={value}" for name, value in client.cookies.items())


@pytest.fixture
def device(house, owner):
    with house.https() as client:
        code = client.post("/api/pairing").json()["code"]
        owner.post("/admin/api/devices", json={"code": code, "name": "Hall"}).raise_for_status()
        yield client


def test_each_route_serves_only_those_that_it_should(house, device, owner):
    with house.https() as stranger:
        answers = {
            route: [send(client, route) for client in (stranger, device, owner)] for route in ROUTES
        }
    statuses = {route: tuple(one.status_code for one in answers[route]) for route in ROUTES}
    assert statuses == {route: row[0] for route, row in ROUTES.items()}
    for answer in (one for three in answers.values() for one in three):
        assert answer.headers["cache-control"] == "no-store"
        assert answer.headers["content-security-policy"].startswith("default-src 'self';")
        assert "access-control-allow-origin" not in answer.headers
        for cookie in answer.headers.get_list("set-cookie"):
            assert cookie.startswith("__Host-")
            assert {"HttpOnly", "Secure", "SameSite=strict"} <= set(cookie.split("; "))


def test_a_devices_token_opens_no_route_of_the_owners_however_it_is_sent(house, owner):
    (cookie,) = owner.cookies
    forged = {"Authorization": f"Bearer {house.token}", "Cookie": f"{cookie}={house.token}"}
    with house.https() as client:
        for route in (route for route, row in ROUTES.items() if row[0] in (OWNER, REFUSED)):
            assert send(client, route, **forged).status_code == 401
        assert client.post("/admin/api/session", json={"password": house.token}).status_code == 401


def test_another_site_reaches_no_route_even_with_the_owners_cookie(house, owner):
    for route in ROUTES:
        forgeries = [{"Origin": "https://elsewhere.invalid"}, {"Origin": house.set_up_url}]
        forgeries.append({"Host": "elsewhere.invalid"})
        if not route.startswith("GET") and ROUTES[route][0] != BY_TOKEN:
            forgeries.append({"Content-Type": "text/plain"})
        assert {send(owner, route, **headers).status_code for headers in forgeries} == {403}


async def test_plain_http_from_the_house_gives_only_the_set_up_page(house, owner):
    bearer = {"Authorization": f"Bearer {house.token}", "Cookie": cookies_of(owner)}
    answers = {route: send(owner, route, house.set_up_url, **bearer) for route in ROUTES}
    assert {route for route in ROUTES if answers[route].status_code != 403} == ON_PLAIN_HTTP
    assert answers["GET /"].text == answers["GET /admin"].text == answers["GET /setup"].text
    assert house.json("link")[0]["fingerprint"] in answers["GET /"].text
    assert answers["GET /setup/authority.crt"].content == house.authority.read_bytes()
    with pytest.raises(InvalidStatus, match="403"):
        await connect(f"{house.set_up_url.replace('http', 'ws')}/ws", proxy=None)


async def test_a_phrase_that_the_page_holds_is_not_sent_again(device):
    await until(lambda: device.get("/phrases/apology").is_success)
    held = {"If-None-Match": device.get("/phrases/apology").headers["etag"]}
    assert device.get("/phrases/apology", headers=held).status_code == 304
    assert device.get("/phrases/one_moment", headers=held).status_code == 200


def test_no_other_file_is_served(house):
    with house.https() as stranger:
        for path in ("/%2e%2e/kiosk.html", "/..%2f..%2fbuild.py", "/setup/authority.pem", "/%00"):
            assert stranger.get(path).status_code == 404


def test_a_malformed_or_large_body_is_refused(house):
    with house.open_to_the_house().https() as stranger:
        for body in (b"", b"{", b"[]", b"\xff", b'{"password": 1}', b"[" * 30_000):
            answer = stranger.post("/admin/api/session", content=body)
            assert (answer.status_code, list(answer.json())) == (400, ["error"])
        body = {"password": PASSWORD, "code": "x" * 40_000}
        assert stranger.post("/admin/api/session", json=body).status_code == 413


async def test_only_a_device_can_send_any_message(house, device, owner):
    def socket_of(client, path="/ws"):
        url, headers = house.https_url.replace("http", "ws") + path, {"Cookie": cookies_of(client)}
        return connect(url, ssl=house.trust(), additional_headers=headers, proxy=None)

    async def told(client, *frames):
        kinds = []
        async with socket_of(client) as socket, asyncio.timeout(30):
            with suppress(ConnectionClosed):
                is_act = isinstance(frames[-1], dict) and frames[-1]["type"] == "act"
                for frame in frames if is_act else (*frames, {"type": "ping"}):
                    await socket.send(frame if isinstance(frame, bytes) else json.dumps(frame))
            with suppress(ConnectionClosed):
                while not {"pong", "acted"} & set(kinds):
                    frame = json.loads(await socket.recv())
                    kinds.append(frame.get("code", frame["type"]))
        return kinds

    with house.https() as stranger:
        stranger.post("/api/pairing")  # it holds a token that has not been approved
        for kind, (fields, first) in MESSAGES.items():
            frame = fields if kind == "audio" else {"type": kind, **fields}
            assert (await told(device, HELLO, frame))[:3] == ["ready", "sync", first]
            for client in (stranger, owner):
                assert await told(client, HELLO, frame) == ["unauthorized"]
                refusal = "unauthorized" if kind == "hello" else "out_of_order"
                assert await told(client, frame) == [refusal]
    with pytest.raises(InvalidStatus, match="404"):
        await socket_of(device, "/admin")
