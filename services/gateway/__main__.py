import asyncio
from contextlib import AsyncExitStack

from common.bus.events import subscribe
from common.bus.jobs import Job
from common.bus.requester import Provider, Requester
from common.bus.watchdog_check import guard_watchdog
from common.bus.worker import Worker
from common.config.live import LiveConfig
from common.hosts.pool import HostPool
from common.messages.bridge import Enrol, Enrolled
from common.messages.gateway import AccessInfo, Announce, ReloadAccess, TryVoice
from common.messages.tts import Design, Speech
from common.messages.vad import RoomScores, SpeechScores
from common.service import Service, run_service
from common.speech.voice_library import VoiceLibrary
from services.gateway.alerts.actions import ActionRunner
from services.gateway.alerts.dispatcher import AlertDispatcher
from services.gateway.auth.codes import Codes
from services.gateway.auth.owner import Owner
from services.gateway.auth.pairing import Pairings
from services.gateway.bridge_requests import BridgeRequests
from services.gateway.http.app import build_app
from services.gateway.http.deps import RouteDeps
from services.gateway.http.metrics import Metrics
from services.gateway.network.listeners import Listeners
from services.gateway.replicas import Replicas
from services.gateway.session.activity import report_activity
from services.gateway.session.journal import Journal
from services.gateway.session.registry import Sessions
from services.gateway.session.stages import StageClients
from services.gateway.voices.health_checks import VoiceHealthChecks
from services.gateway.voices.host_sync import VoiceSync
from services.gateway.voices.manager import VoiceManager


async def serve(service: Service) -> None:
    home, config = service.home, service.config
    devices, owner = Pairings(home), Owner(home)
    doors = Listeners(home, config.gateway, lambda: owner.has_password)
    service.report(model=None, url=doors.url)
    async with AsyncExitStack() as stack:
        local = {
            name: await stack.enter_async_context(Requester(home, name))
            for name in ("vad", "stt", "brain", *config.voice_services)
        }
        worker, household = Worker(home, service.name), LiveConfig(home, config)
        fleet, usual_voices = HostPool(household), {"tts_kokoro": config.tts_kokoro.voice}
        replicas = {
            name: Replicas(local[name], fleet, usual_voices.get(name, ""))
            for name in ("stt", *config.voice_services)
        }
        others: dict[str, Provider] = {**local, **replicas}
        voices = VoiceManager(home, household, devices, others)
        stocking = VoiceSync(fleet, VoiceLibrary(home), voices.assignments, config)
        stages = StageClients(worker.events, replicas["stt"], others["brain"], voices)
        journal, metrics = Journal(home), Metrics()
        sessions = Sessions(stages, journal, household, devices, metrics.count)
        upkeep = VoiceHealthChecks(
            voices.chain,
            voices.assignments,
            voices.fillers,
            lambda: any(one.in_turn for one in sessions),
        )

        async def review(_request: ReloadAccess, _: Job) -> AccessInfo:
            sessions.refresh()
            await doors.look()
            return doors.doorway

        async def enrol(request: Enrol, _: Job) -> Enrolled:
            devices.enrol(request.name, request.token)
            return Enrolled(url=doors.url)

        worker.list_warnings = lambda: [
            *(*upkeep.warnings(), *doors.problems),
            *(*fleet.warnings(), *stocking.warnings),
        ]
        desk = ActionRunner(others["brain"], sessions.board_view)
        worker.on(ReloadAccess, review)
        worker.on(Announce, lambda request, _: desk.announce(request))
        worker.on(Enrol, enrol)
        BridgeRequests(stages, sessions).serve_on(worker)
        if omni := replicas.get("tts_omni"):
            worker.on(Design, lambda request, _: omni.call(request, Speech))
        worker.on(TryVoice, lambda request, _: upkeep.on_request(request))

        async def relay_scores(kind: type[SpeechScores | RoomScores]) -> None:
            async for scores in subscribe(home.event_address("vad"), kind):
                sessions.on_scores(scores)

        parts = RouteDeps(
            home, household, devices, Codes(home), owner, doors, sessions, voices, metrics, others
        )
        await worker.serve(
            doors.serve(build_app(parts)),
            relay_scores(SpeechScores),
            relay_scores(RoomScores),
            AlertDispatcher(home, others["brain"], sessions).serve(),
            fleet.follow(),
            stocking.keep_stocked(),
            sessions.sweep(),
            sessions.keep_refreshing(),
            upkeep.keep_testing(),
            upkeep.keep_stock_fillers(),
            report_activity(home, worker, sessions, journal, voices.chain),
            guard_watchdog(home),
        )


run_service("gateway", lambda service: asyncio.run(serve(service)))
