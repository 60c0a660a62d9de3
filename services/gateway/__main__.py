import asyncio
from contextlib import AsyncExitStack

from common.bridge_messages import Enrol, Enrolled
from common.bus.events import subscribe
from common.bus.guard import guard_watchdog
from common.bus.jobs import Job
from common.bus.requester import Provider, Requester
from common.bus.worker import Worker
from common.hosts.fleet import Fleet
from common.hosts.replicas import Replicas
from common.household import Household
from common.messages import Announce, Design, Doorway, Review, Speech, TryVoice
from common.mic_messages import RoomScores, SpeechScores
from common.service import Service, run_service
from common.voices.library import Library
from services.gateway.auth.codes import Codes
from services.gateway.auth.owner import Owner
from services.gateway.auth.pairing import Pairings
from services.gateway.board.desk import Desk
from services.gateway.board.herald import Herald
from services.gateway.errands import Errands
from services.gateway.http.app import build_app
from services.gateway.http.metrics import Metrics
from services.gateway.http.parts import Parts
from services.gateway.network.doors import Doors
from services.gateway.session.journal import Journal
from services.gateway.session.needs import tell_needs
from services.gateway.session.registry import Sessions
from services.gateway.session.stages import Stages
from services.gateway.voices.desk import Voices
from services.gateway.voices.stocking import Stocking
from services.gateway.voices.upkeep import Upkeep


async def serve(service: Service) -> None:
    home, config = service.home, service.config
    devices, owner = Pairings(home), Owner(home)
    doors = Doors(home, config.gateway, lambda: owner.has_password)
    service.report(model=None, url=doors.url)
    async with AsyncExitStack() as stack:
        local = {
            name: await stack.enter_async_context(Requester(home, name))
            for name in ("vad", "stt", "brain", *config.voice_services)
        }
        worker, household = Worker(home, service.name), Household(home, config)
        fleet, usual_voices = Fleet(household), {"tts_kokoro": config.tts_kokoro.voice}
        replicas = {
            name: Replicas(local[name], fleet, usual_voices.get(name, ""))
            for name in ("stt", *config.voice_services)
        }
        others: dict[str, Provider] = {**local, **replicas}
        voices = Voices(home, household, devices, others)
        stocking = Stocking(fleet, Library(home), voices.cast, config)
        stages = Stages(worker.events, replicas["stt"], others["brain"], voices)
        journal, metrics = Journal(home), Metrics()
        sessions = Sessions(stages, journal, household, devices, metrics.count)
        upkeep = Upkeep(
            voices.chain, voices.cast, voices.fillers, lambda: any(one.in_turn for one in sessions)
        )

        async def review(_request: Review, _: Job) -> Doorway:
            sessions.review()
            await doors.look()
            return doors.doorway

        async def enrol(request: Enrol, _: Job) -> Enrolled:
            devices.enrol(request.name, request.token)
            return Enrolled(url=doors.url)

        worker.list_warnings = lambda: [
            *(*upkeep.warnings(), *doors.problems),
            *(*fleet.warnings(), *stocking.warnings),
        ]
        desk = Desk(others["brain"], sessions.noticeboard)
        worker.on(Review, review)
        worker.on(Announce, lambda request, _: desk.announce(request))
        worker.on(Enrol, enrol)
        Errands(stages, sessions).serve_on(worker)
        if omni := replicas.get("tts_omni"):
            worker.on(Design, lambda request, _: omni.call(request, Speech))
        worker.on(TryVoice, lambda request, _: upkeep.on_request(request))

        async def relay_scores(kind: type[SpeechScores | RoomScores]) -> None:
            async for scores in subscribe(home.event_address("vad"), kind):
                sessions.on_scores(scores)

        parts = Parts(
            home, household, devices, Codes(home), owner, doors, sessions, voices, metrics, others
        )
        await worker.serve(
            doors.serve(build_app(parts)),
            relay_scores(SpeechScores),
            relay_scores(RoomScores),
            Herald(home, others["brain"], sessions).serve(),
            fleet.follow(),
            stocking.keep_stocked(),
            sessions.sweep(),
            sessions.keep_reviewing(),
            upkeep.keep_testing(),
            upkeep.keep_stock_fillers(),
            tell_needs(home, worker, sessions, journal, voices.chain),
            guard_watchdog(home),
        )


run_service("gateway", lambda service: asyncio.run(serve(service)))
