import asyncio
from contextlib import AsyncExitStack
from functools import partial

from common.bus.events import subscribe
from common.bus.guard import guard_watchdog
from common.bus.requester import Requester
from common.bus.worker import Worker
from common.household import Household
from common.messages import SpeechScores
from common.record import Record
from common.service import Service, run_service
from common.speech.chain import VoiceChain
from services.gateway.auth.devices import Devices
from services.gateway.http.app import build_app
from services.gateway.http.health import check_health
from services.gateway.http.metrics import Metrics
from services.gateway.http.server import listen, serve_http, url_of
from services.gateway.session.journal import Journal
from services.gateway.session.needs import tell_needs
from services.gateway.session.ready_made import fetch_phrases
from services.gateway.session.registry import Sessions
from services.gateway.session.stages import Stages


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
        voices = [others[name] for name in config.voice_services]
        worker = Worker(home, service.name)
        stages = Stages(worker.events, others["stt"], others["brain"], VoiceChain(voices))
        journal, metrics = Journal(home), Metrics()
        sessions = Sessions(stages, journal, Household(home, config), metrics.count)

        async def relay_scores() -> None:
            async for scores in subscribe(home.event_address("vad"), SpeechScores):
                sessions.on_scores(scores)

        health = partial(check_health, home, others)
        app = build_app(home, devices, sessions, health, stages.ready_made, metrics)
        await worker.serve(
            serve_http(app, listener),
            relay_scores(),
            sessions.sweep(),
            fetch_phrases(voices, stages.ready_made),
            tell_needs(home, worker, sessions, journal, voices),
            guard_watchdog(home),
        )


run_service("gateway", lambda service: asyncio.run(serve(service)))
