"""Relays what a session is playing. No route here takes an address or a path."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from pathlib import PurePosixPath

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from common.household.activity import Media
from common.household.music import MUSIC_TYPES
from common.network.radio_streams import DeadStream, RadioStreams
from common.protocol import Name
from common.runtime.errors import UserError
from services.gateway.auth.tickets import Tickets
from services.gateway.http.access import Access, Who, read
from services.gateway.http.deps import RouteDeps

log = logging.getLogger(__name__)


class _Wanted(BaseModel):
    session: Name


class _Relay(Response):
    def __init__(self, streams: RadioStreams, media: Media, is_wanted: Callable[[], bool]) -> None:
        super().__init__()
        self._streams, self._media, self._is_wanted = streams, media, is_wanted

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        media = self._media
        try:
            async with self._streams.open(media.source, trusted=media.kind == "station") as stream:
                chunks = self._while_wanted(stream.chunks)
                await StreamingResponse(chunks, media_type=stream.media_type)(scope, receive, send)
        except DeadStream as error:
            log.warning("a station failed", extra={"reason": str(error)})
            await JSONResponse({"error": str(error)}, 502)(scope, receive, send)

    async def _while_wanted(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        async for chunk in chunks:
            if not self._is_wanted():
                return
            yield chunk


def routes(parts: RouteDeps, access: Access) -> list[Route]:
    tickets, streams = Tickets(), RadioStreams()

    def is_playing(media: Media) -> bool:
        playing = (session.media for session in parts.sessions)
        return any(one and one.stamp == media.stamp and one.state == "playing" for one in playing)

    async def ticket(request: Request) -> object:
        device = access.own_device(request)
        session = parts.sessions.get((await read(request, _Wanted)).session)
        media = session.media if session and session.device.id == device.id else None
        if not (media and media.state == "playing" and parts.household.config().media.enabled):
            raise UserError("Nothing is playing in this session.")
        return {"url": f"/media/{tickets.issue(device.id, media)}"}

    async def relay(request: Request) -> Response:
        media = tickets.redeem(request.path_params["ticket"], access.own_device(request).id)
        if media is None:
            return JSONResponse({"error": "This ticket has run out. Ask for another."}, 404)
        if media.kind != "file":
            return _Relay(streams, media, lambda: is_playing(media))
        track = PurePosixPath(media.source)
        file = parts.home.resolve(parts.household.config().media.folder) / track
        if not await asyncio.to_thread(file.is_file):
            return JSONResponse({"error": "The track is no longer in the music folder."}, 404)
        return FileResponse(file, media_type=MUSIC_TYPES[track.suffix.lower()])

    return [
        access.route("POST /api/media/ticket", Who.DEVICE, ticket),
        access.route("GET /media/{ticket}", Who.DEVICE, relay),
    ]
