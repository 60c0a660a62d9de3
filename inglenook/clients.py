"""Clients that commands use to reach the services running on this machine."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import TypeVar

from common.audio import MIC_RATE, VOICE_RATE, from_pcm, resample, to_pcm
from common.bus.requester import Requester
from common.client import Client
from common.config.settings import Config
from common.lang.en.rewrite import to_spoken
from common.messages import Reply, Request
from common.messages.tts import Speech, Synthesise
from common.runtime.errors import UserError
from common.runtime.process_record import ProcessRecord
from common.speech.pieces import split_pieces
from common.storage.home import Home
from services.gateway.auth.devices import Devices

R = TypeVar("R", bound=Reply)

_PIECE_TIMEOUT_S = 60.0  # enough to try every voice backend in turn


def call_service(home: Home, service: str, request: Request, expect: type[R]) -> R:
    """Sends one request and blocks for the reply, for code with no event loop."""

    async def ask() -> R:
        async with Requester(home, service) as requester:
            return await requester.call(request, expect)

    return asyncio.run(ask())


def gateway_url(home: Home) -> str:
    if url := ProcessRecord.read(home, "gateway").url:
        return url
    if ProcessRecord.read(home, "host").starts:
        raise UserError("This machine is a host, and has no gateway. Run the command on the box.")
    raise UserError("The gateway has not started. See `inglenook status`.")


@asynccontextmanager
async def local_client(
    home: Home, patience_s: float = 30, *, playback: bool = False, rate: int = MIC_RATE
) -> AsyncIterator[Client]:
    """Connects to the gateway with a temporary token, waiting for it if it is restarting."""
    with closing(Devices(home)) as devices:
        secret = devices.add("command line")
        try:
            url = gateway_url(home)
            client = Client(url, secret, rate=rate, playback=playback, patience_s=patience_s)
            async with client:
                yield client
        finally:
            devices.remove(secret)


async def synthesise_pieces(home: Home, pieces: list[str], voice: str) -> tuple[bytes, str | None]:
    """Returns the pieces' audio from the voice chain, and the backend that spoke the first."""
    voiced: list[Speech] = []
    async with Requester(home, "gateway") as chain:
        for piece in pieces:
            last = voiced[-1].link if voiced else ""
            asked = Synthesise(text=piece, voice=voice, not_above=last, deadline_s=_PIECE_TIMEOUT_S)
            voiced.append(await chain.call(asked, Speech))
    return b"".join(piece.pcm for piece in voiced), voiced[0].link if voiced else None


def to_mic_rate(pcm: bytes) -> bytes:
    """Resamples synthesised speech, so that it can be sent back as microphone audio."""
    return to_pcm(resample(from_pcm(pcm), VOICE_RATE, MIC_RATE))


def split_for_speech(text: str, config: Config) -> list[str]:
    pieces = split_pieces(text, first_at_clause=False)
    return list(filter(None, (to_spoken(piece, config.home.pronounce) for piece in pieces)))
