import asyncio
from contextlib import AsyncExitStack
from functools import partial

from common.bus.events import subscribe
from common.bus.guard import guard_watchdog
from common.bus.requester import Requester
from common.bus.worker import Worker
from common.household import Household
from common.messages import SpeechScores, Synthesise, TryVoice
from common.record import Record
from common.service import Service, run_service
from services.gateway.auth.devices import Devices
from services.gateway.http.app import build_app
from services.gateway.http.health import check_health
from services.gateway.http.metrics import Metrics
from services.gateway.http.server import listen, serve_http, url_of
from services.gateway.session.journal import Journal
from services.gateway.session.needs import tell_needs
from services.gateway.session.registry import Sessions
from services.gateway.session.stages import Stages
from services.gateway.voices.desk import Voices
from services.gateway.voices.upkeep import Upkeep


async def serve(service: Service) -> None:
    home, config = service.home, service.config
    devices = Devices(home)
    listener = listen(config.gateway, Record.read(home, service.name).url)
    service.report(model=None, url=url_of(listener))
    async with AsyncExitStack() as stack:
        others = {
            name: await stack.enter_async_context(Requester(home, name))
            for name in ("vad", "stt", "brain", *config.voice_services)
        }
        worker, household = Worker(home, service.name), Household(home, config)
        voices = Voices(home, household, devices, others)
        stages = Stages(worker.events, others["stt"], others["brain"], voices)
        journal, metrics = Journal(home), Metrics()
        sessions = Sessions(stages, journal, household, metrics.count)
        upkeep = Upkeep(
            voices.chain, voices.cast, voices.fillers, lambda: any(one.in_turn for one in sessions)
        )
        worker.list_warnings = upkeep.warnings
        worker.on(Synthesise, voices.say)
        worker.on(TryVoice, lambda request, _: upkeep.on_request(request))

        async def relay_scores() -> None:
            async for scores in subscribe(home.event_address("vad"), SpeechScores):
                sessions.on_scores(scores)

        health = partial(check_health, home, others)
        app = build_app(home, devices, sessions, health, voices.fillers_for, metrics)
        await worker.serve(
            serve_http(app, listener),
            relay_scores(),
            sessions.sweep(),
            upkeep.keep_testing(),
            upkeep.keep_stock_fillers(),
            tell_needs(home, worker, sessions, journal, voices.chain),
            guard_watchdog(home),
        )


run_service("gateway", lambda service: asyncio.run(serve(service)))
