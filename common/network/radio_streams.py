"""Opens radio streams. A station that is not in the config must have a public address."""

import asyncio
import re
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv6Address, ip_address, ip_network

import httpx

from common.runtime.errors import UserError

Resolver = Callable[[str], Awaitable[list[str]]]

USER_AGENT = "Inglenook"
_OPEN_S = 4.0
_SILENCE_S = 15.0
_MOST_HOPS = 6
_PLAYLIST_BYTES = 64_000
_PLAYLIST = re.compile(r"mpegurl|scpls")
_SOUND = re.compile(r"audio/[\w.+-]+|application/(?:ogg|octet-stream)")
_LISTED = re.compile(rb"(?im)^(?:file\d+=)?(https?://[!-~]+)")
_GLOBAL_V6 = ip_network("2000::/3")  # which leaves out the forms that stand for an IPv4 address


class DeadStream(UserError):
    """Raised when a station will not play. It omits the address, which may hold a password."""


@dataclass(frozen=True)
class RadioStream:
    """An open station's content type and audio."""

    media_type: str
    chunks: AsyncIterator[bytes]


async def _system_resolver(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and (ip not in _GLOBAL_V6 or ip.sixtofour or ip.teredo):
        return False
    return ip.is_global and not ip.is_multicast


@dataclass
class RadioStreams:
    """Opens stations, following redirects and playlists, and checks each address."""

    resolve: Resolver = _system_resolver
    transport: httpx.AsyncBaseTransport | None = None

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        # A connection is never used twice, since it is made to an address and not to a name.
        limits = httpx.Limits(max_keepalive_connections=0)
        return httpx.AsyncClient(
            transport=self.transport or httpx.AsyncHTTPTransport(limits=limits),
            headers={"User-Agent": USER_AGENT, "Accept-Encoding": "identity"},
            timeout=_SILENCE_S,
        )

    @asynccontextmanager
    async def open(self, url: str, *, trusted: bool) -> AsyncIterator[RadioStream]:
        """Yields the stream once its first audio has arrived."""
        try:
            async with asyncio.timeout(_OPEN_S):
                response, stream = await self._follow(httpx.URL(url), trusted)
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            raise DeadStream(f"The station did not answer ({type(error).__name__}).") from None
        async with aclosing(response):
            yield stream

    async def _follow(self, url: httpx.URL, trusted: bool) -> tuple[httpx.Response, RadioStream]:
        for _ in range(_MOST_HOPS):
            response = await self._get(url, trusted)
            try:
                found = await _examine(response)
            except BaseException:
                await response.aclose()
                raise
            if isinstance(found, RadioStream):
                return response, found
            await response.aclose()
            url = url.join(found)
        raise DeadStream("The station redirects too often.")

    async def _get(self, url: httpx.URL, trusted: bool) -> httpx.Response:
        if url.scheme not in ("http", "https"):
            raise DeadStream("The station's address is not HTTP.")
        if trusted:
            return await self._http.send(self._http.build_request("GET", url), stream=True)
        host = url.raw_host.decode()
        addresses = await self.resolve(host)
        if not addresses or not all(map(is_public, addresses)):
            raise DeadStream("The station's address is a private one, so it is refused.")
        # To the very address that was checked, as a second look-up might give another.
        request = self._http.build_request(
            "GET",
            url.copy_with(host=addresses[0]),
            headers={"Host": url.netloc.decode()},
            extensions={"sni_hostname": host},
        )
        return await self._http.send(request, stream=True)


async def _examine(response: httpx.Response) -> RadioStream | str:
    """Returns the response's audio, or the address that it points to."""
    if response.has_redirect_location:
        return response.headers["location"]
    if not response.is_success:
        raise DeadStream(f"The station answered with HTTP {response.status_code}.")
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    chunks = response.aiter_raw()
    if _PLAYLIST.search(media_type):
        return await _first_listed(chunks)
    if not _SOUND.fullmatch(media_type) or not (first := await anext(chunks, b"")):
        raise DeadStream("The station sent no sound.")
    return RadioStream(media_type, _starting_with(first, chunks))


async def _first_listed(chunks: AsyncIterator[bytes]) -> str:
    text = b""
    async for chunk in chunks:
        if len(text := text + chunk) > _PLAYLIST_BYTES:
            break
    if b"#EXT-X-" in text or not (listed := _LISTED.search(text)):
        raise DeadStream("The station's playlist is HLS, or is empty. Give an MP3 or AAC stream.")
    return listed[1].decode()


async def _starting_with(first: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield first
    try:
        async for chunk in rest:
            yield chunk
    except httpx.HTTPError:
        return  # the page sees the end, and asks again
