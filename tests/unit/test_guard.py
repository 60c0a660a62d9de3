"""Proxies, host names and the closed house, from addresses that loopback cannot give."""

import httpx
import pytest
from starlette.requests import Request
from starlette.responses import PlainTextResponse

from common.config.settings import GatewaySection
from services.gateway.http.guard import SecurityMiddleware, is_from_this_machine, source_of

SECTION = GatewaySection(names=["nook.example.org"], proxies=["127.0.0.1"])
PROXIED = {"X-Forwarded-For": "6.6.6.6, 192.168.1.7", "X-Forwarded-Proto": "https"}


async def echo(scope, receive, send):
    request = Request(scope)
    seen = f"{scope['path']} from {source_of(request)}, {is_from_this_machine(request)}"
    await PlainTextResponse(seen)(scope, receive, send)


async def get(peer, url, headers=None, *, is_open=True):
    transport = httpx.ASGITransport(
        SecurityMiddleware(echo, SECTION, lambda: is_open), client=(peer, 1)
    )
    async with httpx.AsyncClient(transport=transport) as client:
        return (await client.get(url, headers=headers)).text


@pytest.mark.parametrize(
    ("peer", "url", "headers", "seen"),
    [
        ("127.0.0.1", "http://localhost:1/a", {}, "/a from this machine, True"),
        ("192.168.1.7", "https://192.168.1.2/a", {}, "/a from 192.168.1.7, False"),
        ("192.168.1.7", "https://localhost/a", {}, "/a from 192.168.1.7, False"),
        ("fd00::7", "https://[fd00::2]/a", {}, "/a from fd00::/64, False"),
        ("192.168.1.7", "http://192.168.1.2/admin", {}, "/setup from"),
        ("192.168.1.7", "http://localhost/metrics", {}, "Plain HTTP serves only"),
        ("192.168.1.7", "https://rebound.example/a", {}, "does not answer to this name"),
        ("127.0.0.1", "http://nook.example.org/a", PROXIED, "/a from 192.168.1.7, False"),
        ("127.0.0.1", "http://127.0.0.1/a", PROXIED, "/a from 192.168.1.7, False"),
        ("127.0.0.1", "http://127.0.0.1/a", {"X-Real-IP": "10.0.0.7"}, "Plain HTTP serves only"),
        ("192.168.1.7", "http://nook.example.org/a", PROXIED, "Add that to gateway.proxies"),
    ],
)
async def test_who_is_served_and_who_they_are_taken_for(peer, url, headers, seen):
    assert seen in await get(peer, url, headers)


async def test_with_no_password_not_even_a_proxy_opens_the_house():
    refusal = await get("127.0.0.1", "http://nook.example.org/", PROXIED, is_open=False)
    assert "`inglenook password`" in refusal
