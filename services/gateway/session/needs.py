"""Tells the other processes when a turn needs the machine, and when the journal needs room."""

import asyncio
from contextlib import suppress

from common.bus.requester import Requester
from common.bus.worker import Worker
from common.home import Home
from services.gateway.session.journal import Journal
from services.gateway.session.registry import Sessions

_EVERY_S = 0.25


async def tell_needs(
    home: Home, worker: Worker, sessions: Sessions, journal: Journal, voices: list[Requester]
) -> None:
    first, *spares = voices
    while True:
        worker.problem = journal.problem
        if any(session.in_turn for session in sessions):
            worker.mark_needed()
            # To load a spare voice now would only slow the one that is speaking.
            for spare in spares if first.is_connected else []:
                with suppress(OSError):
                    home.hold_file(spare.service).touch()
        await asyncio.sleep(_EVERY_S)
