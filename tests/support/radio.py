"""A radio station and a directory of them, on loopback, and a pretend internet that leads there."""

import io
import json
import time
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import httpx
import numpy as np
import soundfile

from common.network.radio_streams import RadioStreams
from tests.support.loopback import Server

# No test dials these: the transport below takes every request to the loopback server.
PUBLIC = "93.184.216.34"
ADDRESSES = {
    "outside.test": [PUBLIC],
    "inside.test": ["192.168.1.10"],
    "both.test": [PUBLIC, "10.0.0.1"],
}


def tone(seconds, kind="MP3"):
    file, rate = io.BytesIO(), 44_100
    soundfile.write(file, 0.5 * np.sin(np.arange(seconds * rate) / 16), rate, format=kind)
    return file.getvalue()


class RadioServer(Server):
    def __init__(self):
        super().__init__()
        self.listings, self.sound, self.is_on_air = [], b"sound", True

    def answer(self, request):
        url = urlsplit(request.path)
        pages = {
            "/list.pls": ("audio/x-scpls", f"[playlist]\r\nFile1={self.url}/live\r\n"),
            "/list.m3u8": ("application/vnd.apple.mpegurl", "#EXT-X-VERSION:3\nhttp://a.test/1.ts"),
            "/page": ("text/html", "<script>"),
            "/silent": ("audio/mpeg", ""),
            "/json/stations/search": ("application/json", json.dumps(self.listings)),
        }
        if url.path in pages:
            request.reply(200, pages[url.path][1].encode(), {"Content-Type": pages[url.path][0]})
        elif url.path == "/to":
            request.reply(302, headers={"Location": parse_qs(url.query).get("", ["/to"])[0]})
        elif url.path == "/live" and self.is_on_air:
            self._broadcast(request)
        else:
            request.reply(404)

    def _broadcast(self, request):
        with suppress(ConnectionError):
            request.reply(200, headers={"Content-Type": "audio/mpeg"})
            while self.is_on_air:
                request.wfile.write(self.sound)
                time.sleep(1)


class _ToLoopback(httpx.AsyncHTTPTransport):
    def __init__(self, server):
        super().__init__()
        self._server = server
        server.dialled = []

    async def handle_async_request(self, request):
        self._server.dialled.append(request.url.host)
        request.url = request.url.copy_with(host="127.0.0.1", port=self._server.server_port)
        return await super().handle_async_request(request)


def outside_streams(server):
    async def resolve(host):
        return ADDRESSES.get(host, [host])

    return RadioStreams(resolve, _ToLoopback(server))
