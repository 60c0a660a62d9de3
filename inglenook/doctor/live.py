"""Checks a running home: the services' states, and one spoken turn."""

import asyncio
from collections.abc import AsyncIterator

from common.client import SpokenReply
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.supervisor.status import read_status
from inglenook.clients import local_client, synthesise_pieces, to_mic_rate
from inglenook.doctor.finding import Finding

_QUESTION, _ROUTE = "What time is it?", "clock"
_TRIES = 3  # a voice says it differently each time, and once may be too unclear
_TURN_S = 90


async def check_services(home: Home) -> AsyncIterator[Finding]:
    status = await read_status(home)
    unready = {name: one for name, one in status.services.items() if one.state != "ready"}
    for name, service in unready.items():
        fix = service.error or f"See `inglenook logs {name}`."
        again = f"`inglenook ctl restart {name}` starts it again."
        yield Finding.failed("services", f"{name} is {service.state}. {fix} {again}")
    if not unready:
        yield Finding.ok("services", f"All {len(status.services)} are ready.")
    for warning in status.warnings:
        yield Finding.warning("services", warning)


async def check_turn(home: Home) -> AsyncIterator[Finding]:
    """Asks a question aloud, in the assistant's own voice, so that no recording is needed."""
    try:
        async with asyncio.timeout(_TURN_S):
            for _ in range(_TRIES):
                reply = await _ask_aloud(home)
                if reply.route == _ROUTE or reply.outcome == "failed":
                    break
    except (UserError, TimeoutError) as error:
        yield Finding.failed("turn", str(error) or "It never ended. See `inglenook logs`.")
        return
    if reply.outcome == "failed" or (reply.outcome == "answered" and not reply.pcm):
        yield Finding.failed("turn", reply.problem or "It made no sound. See `inglenook logs`.")
    elif reply.route != _ROUTE:
        fix = "Run `inglenook models pull stt`, or choose a larger stt.model."
        yield Finding.failed("turn", f"A spoken question was misheard. {fix}")
    else:
        wait = f"{reply.first_audio_ms:,} ms"
        yield Finding.ok(
            "turn", f"A spoken question was heard, and answered by {reply.voice}, in {wait}."
        )


async def _ask_aloud(home: Home) -> SpokenReply:
    sound, _ = await synthesise_pieces(home, [_QUESTION], "default")
    async with local_client(home) as client:
        return await client.ask_aloud(to_mic_rate(sound))
