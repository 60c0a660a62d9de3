"""The request loop that the voice services share."""

import asyncio
import logging
from collections.abc import Callable
from functools import cache, partial

from common.bus.jobs import Job, JobQueue
from common.bus.worker import Worker
from common.messages.tts import Speech, Synthesise
from common.service import Service
from common.speech.phrase_store import PhraseStore
from common.speech.scheduler import SynthesisScheduler
from common.speech.voices import StreamingVoice, Voice

log = logging.getLogger(__name__)

_KEEP_PIECE_S = 15  # and at most twice that


_Piece = tuple[str, int, str, float, str]


async def serve_voice(
    service: Service,
    voice: Voice,
    problem: str | None = None,
    add_handlers: Callable[[Worker, JobQueue], None] = lambda _worker, _queue: None,
) -> None:
    """Answers `Synthesise` requests with `voice`, for as long as the process lives.

    `problem` is shown in `inglenook status`. `add_handlers` may add handlers that share the model's
    queue.
    """
    # A gateway that has just restarted asks again for the pieces that it was making or holding.
    # To make them twice would be most of the delay that its death causes.
    latest: dict[_Piece, Speech] = {}
    streams = isinstance(voice, StreamingVoice)
    worker = Worker(service.home, service.name, finishes_orphans=not streams)
    worker.problem = problem
    add_handlers(worker, queue := worker.new_queue())
    stores = cache(partial(PhraseStore, service.home))
    scheduler = SynthesisScheduler(voice, queue, lambda one: stores(tuple(one.files)))
    making: dict[_Piece, asyncio.Event] = {}

    async def speak(request: Synthesise, job: Job) -> Speech:
        if request.exact or not request.session:
            return (await scheduler.speak(request, job))[1]
        piece = request.session, request.turn, request.text, request.speed, request.voice
        while piece in making:
            await making[piece].wait()
        if kept := latest.get(piece):
            return kept
        making[piece] = asyncio.Event()
        try:
            streamed, rest = await scheduler.speak(request, job)
            if rest.pcm:
                latest[piece] = Speech(pcm=streamed + rest.pcm)
            return rest
        finally:
            making.pop(piece).set()

    async def forget_pieces() -> None:
        while True:
            stale = list(latest)
            await asyncio.sleep(_KEEP_PIECE_S)
            for key in stale:
                latest.pop(key, None)

    if problem:
        log.warning(problem)
    worker.on(Synthesise, speak)
    await worker.serve(forget_pieces())
