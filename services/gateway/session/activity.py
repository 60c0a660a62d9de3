"""Reporting that turns are under way, so that other processes put off heavy work."""

import asyncio
from contextlib import suppress

from common.bus.worker import Worker
from common.speech.voice_library import FamilyVoice
from common.storage.home import Home
from services.gateway.session.journal import Journal
from services.gateway.session.registry import Sessions
from services.gateway.voices.chain import VoiceChain

_EVERY_S = 0.25


async def report_activity(
    home: Home, worker: Worker, sessions: Sessions, journal: Journal, chain: VoiceChain
) -> None:
    while True:
        worker.problem = journal.problem
        if speaking := [session.voice for session in sessions if session.in_turn]:
            worker.mark_needed()
            # To load a spare voice now would only slow the one that is speaking.
            for spare in set.intersection(*(_spares(chain, voice) for voice in speaking)):
                with suppress(OSError):
                    home.hold_file(spare).touch()
        await asyncio.sleep(_EVERY_S)


def _spares(chain: VoiceChain, voice: FamilyVoice) -> set[str]:
    """The services that the reply would not use even if they were up."""
    serving = chain.serving(voice)
    lower = chain.backends[chain.backends.index(serving[0]) + 1 :] if serving else []
    return {
        backend.service.service
        for backend in chain.backends
        if backend.is_custom or backend in lower
    }
