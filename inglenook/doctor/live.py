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
        yield Finding("services", "failed", f"{name} is {service.state}. {fix} {again}")
    if not unready:
        yield Finding("services", "ok", f"All {len(status.services)} are ready.")
    for warning in status.warnings:
        yield Finding("services", "warning", warning)


async def check_turn(home: Home) -> Finding:
    """Asks a question aloud, in the assistant's own voice, so that no recording is needed."""
    try:
        async with asyncio.timeout(_TURN_S):
            for _ in range(_TRIES):
                reply = await _ask_aloud(home)
                if reply.route == _ROUTE or reply.outcome == "failed":
                    break
    except (UserError, TimeoutError) as error:
        return Finding("turn", "failed", str(error) or "It never ended. See `inglenook logs`.")
    if reply.outcome == "failed" or (reply.outcome == "answered" and not reply.pcm):
        return Finding("turn", "failed", reply.problem or "It made no sound. See `inglenook logs`.")
    if reply.route != _ROUTE:
        fix = "Run `inglenook models pull stt`, or choose a larger stt.model."
        return Finding("turn", "failed", f"A spoken question was misheard. {fix}")
    answered = f"answered by {reply.voice}, in {reply.first_audio_ms:,} ms"
    return Finding("turn", "ok", f"A spoken question was heard, and {answered}.")


async def _ask_aloud(home: Home) -> SpokenReply:
    sound, _ = await synthesise_pieces(home, [_QUESTION], "default")
    async with local_client(home) as client:
        return await client.ask_aloud(to_mic_rate(sound))
