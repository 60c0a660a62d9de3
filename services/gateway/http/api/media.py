"""The routes that stream a session's music or radio. None accepts a URL or a file path."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from pathlib import PurePosixPath
from typing import NamedTuple

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from common.household.activity import Media
from common.household.music import MUSIC_TYPES
from common.network.radio_streams import DeadStream, RadioStreams
from common.protocol import Name
from common.runtime.errors import UserError
from services.gateway.auth.store import new_secret
from services.gateway.http.access import AccessControl, Allow, read_json
from services.gateway.http.deps import RouteDeps

log = logging.getLogger(__name__)

TICKET_S = 60.0
_MAX_TICKETS = 256


class _Ticket(NamedTuple):
    device: int
    media: Media
    expires: float


class MediaTickets:
    """Short-lived secrets that stand for a media source, so that a page never sees its URL."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._tickets: dict[str, _Ticket] = {}

    def issue(self, device: int, media: Media) -> str:
        now, secret = self._clock(), new_secret()
        live = [(key, one) for key, one in self._tickets.items() if now < one.expires]
        self._tickets = dict(live[-_MAX_TICKETS:])
        self._tickets[secret] = _Ticket(device, media, now + TICKET_S)
        return secret

    def redeem(self, secret: str, device: int) -> Media | None:
        """Returns the ticket's media. It is reusable, since a browser fetches a file in ranges."""
        ticket = self._tickets.get(secret)
        is_good = ticket and ticket.device == device and self._clock() < ticket.expires
        return ticket.media if ticket and is_good else None


class _TicketBody(BaseModel):
    session: Name


class _StreamResponse(Response):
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


def add_routes(deps: RouteDeps, access: AccessControl) -> None:
    tickets, streams = MediaTickets(), RadioStreams()

    def is_playing(media: Media) -> bool:
        playing = (session.media for session in deps.sessions)
        return any(one and one.stamp == media.stamp and one.state == "playing" for one in playing)

    @access.route("POST /api/media/ticket", Allow.DEVICE)
    async def ticket(request: Request) -> object:
        device = access.require_device(request)
        session = deps.sessions.get((await read_json(request, _TicketBody)).session)
        media = session.media if session and session.device.id == device.id else None
        if not (media and media.state == "playing" and deps.live_config.config().media.enabled):
            raise UserError("Nothing is playing in this session.")
        return {"url": f"/media/{tickets.issue(device.id, media)}"}

    @access.route("GET /media/{ticket}", Allow.DEVICE)
    async def relay(request: Request) -> Response:
        media = tickets.redeem(request.path_params["ticket"], access.require_device(request).id)
        if media is None:
            return JSONResponse({"error": "This ticket has run out. Ask for another."}, 404)
        if media.kind != "file":
            return _StreamResponse(streams, media, lambda: is_playing(media))
        track = PurePosixPath(media.source)
        file = deps.home.resolve(deps.live_config.config().media.folder) / track
        if not await asyncio.to_thread(file.is_file):
            return JSONResponse({"error": "The track is no longer in the music folder."}, 404)
        return FileResponse(file, media_type=MUSIC_TYPES[track.suffix.lower()])
