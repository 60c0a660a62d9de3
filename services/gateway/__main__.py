import asyncio
from contextlib import AsyncExitStack

from common.bus.events import subscribe
from common.bus.requester import Requester
from common.bus.worker import Worker
from common.messages import SpeechScores
from common.service import Record, Service, run_service
from common.speech.chain import VoiceChain
from services.gateway.auth.devices import Devices
from services.gateway.http.app import build_app
from services.gateway.http.server import listen, serve_http, url_of
from services.gateway.session.registry import Sessions
from services.gateway.session.stages import Stages


async def serve(service: Service) -> None:
    home, config = service.home, service.config
    devices = Devices(home)
    listener = listen(config.gateway, Record.read(home, service.name).url)
    service.report(model=None, url=url_of(listener))
    async with AsyncExitStack() as stack:
        stt, brain, *voices = [
            await stack.enter_async_context(Requester(home, name))
            for name in ("stt", "brain", *config.voice_services)
        ]
        worker = Worker(home, service.name)
        sessions = Sessions(Stages(worker.events, stt, brain, VoiceChain(voices)), config)

        async def relay_scores() -> None:
            async for scores in subscribe(home.event_address("vad"), SpeechScores):
                sessions.on_scores(scores)

        app = build_app(home, devices, sessions)
        await worker.serve(serve_http(app, listener), relay_scores(), sessions.sweep())


run_service("gateway", lambda service: asyncio.run(serve(service)))
