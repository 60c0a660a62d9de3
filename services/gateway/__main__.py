"""Starts the gateway: builds its parts, and runs its servers and background loops."""

import asyncio
from contextlib import AsyncExitStack

from common.bus.events import subscribe
from common.bus.jobs import Job
from common.bus.requester import Provider, Requester
from common.bus.watchdog_check import guard_watchdog
from common.bus.worker import Worker
from common.config.live import LiveConfig
from common.config.watcher import watch_config
from common.hosts.pool import HostPool
from common.messages.bridge import Enrol, Enrolled
from common.messages.gateway import AccessInfo, Announce, ReloadAccess, TryVoice
from common.messages.tts import Design, Speech
from common.messages.vad import RoomScores, SpeechScores
from common.registry import BASE_VOICE_SERVICE
from common.service import Service, run_service
from services.gateway.alerts.actions import ActionRunner
from services.gateway.alerts.dispatcher import AlertDispatcher
from services.gateway.auth.codes import SignInCodes
from services.gateway.auth.owner import OwnerAccount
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
    devices, codes, owner = Pairings(home), SignInCodes(home), OwnerAccount(home)
    listeners = Listeners(home, config.gateway, lambda: owner.has_password)
    service.report(model=None, url=listeners.url)
    async with AsyncExitStack() as stack:
        local = {
            name: await stack.enter_async_context(Requester(home, name))
            for name in ("vad", "stt", "brain", *config.voice_services)
        }
        worker, live_config = Worker(home, service.name), LiveConfig(home, config)
        host_pool = HostPool(live_config)
        default_voices = {BASE_VOICE_SERVICE: config.base_voice}
        replicas = {
            name: Replicas(local[name], host_pool, default_voices.get(name, ""))
            for name in ("stt", *config.voice_services)
        }
        services: dict[str, Provider] = {**local, **replicas}
        voices = VoiceManager(home, live_config, devices, services)
        voice_sync = VoiceSync(host_pool, voices)
        stages = StageClients(worker.events, replicas["stt"], services["brain"], voices)
        journal, metrics = Journal(home), Metrics()
        sessions = Sessions(stages, journal, live_config, devices, metrics.count)
        health_checks = VoiceHealthChecks(voices, lambda: any(one.in_turn for one in sessions))

        async def reload_access(_request: ReloadAccess, _: Job) -> AccessInfo:
            live_config.reload()
            sessions.refresh()
            await listeners.refresh()
            return listeners.access_info

        async def enrol(request: Enrol, _: Job) -> Enrolled:
            devices.enrol(request.name, request.token)
            return Enrolled(url=listeners.url)

        worker.list_warnings = lambda: [
            *live_config.warnings(),
            *health_checks.warnings(),
            *listeners.problems,
            *host_pool.warnings(),
            *voice_sync.warnings,
        ]
        actions = ActionRunner(services["brain"], sessions.board_view)
        worker.on(ReloadAccess, reload_access)
        worker.on(Announce, lambda request, _: actions.announce(request))
        worker.on(Enrol, enrol)
        BridgeRequests(stages, sessions).serve_on(worker)
        if omni := replicas.get("tts_omni"):
            worker.on(Design, lambda request, _: omni.call(request, Speech))
        worker.on(TryVoice, lambda request, _: health_checks.try_voice(request))

        async def relay_scores(kind: type[SpeechScores | RoomScores]) -> None:
            async for scores in subscribe(home.event_address("vad"), kind):
                sessions.on_scores(scores)

        deps = RouteDeps(
            home, live_config, devices, codes, owner, listeners, sessions, voices, metrics, services
        )
        await worker.serve(
            listeners.serve(build_app(deps)),
            relay_scores(SpeechScores),
            relay_scores(RoomScores),
            AlertDispatcher(home, services["brain"], sessions).serve(),
            host_pool.follow(),
            voice_sync.run(),
            watch_config(live_config, sessions.refresh),
            sessions.sweep(),
            sessions.keep_refreshing(),
            health_checks.run_checks(),
            health_checks.run_built_in_fillers(),
            report_activity(home, worker, sessions, journal, voices.chain),
            guard_watchdog(home),
        )


run_service("gateway", lambda service: asyncio.run(serve(service)))
