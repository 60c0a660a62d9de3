import asyncio
from contextlib import AsyncExitStack

from common.bus.requester import Requester
from common.bus.watchdog_check import guard_watchdog
from common.bus.worker import Worker
from common.config.integrations import Endpoint
from common.config.live import LiveConfig
from common.config.settings import LlmSection
from common.hosts.keys import KeyPair
from common.messages.host import (
    AudioAhead,
    CallLlm,
    CheckHost,
    KeepVoices,
    PutVoiceFile,
    TranscribeAhead,
)
from common.messages.tts import Convert, Design, PrepareVoice, Synthesise
from common.network.llm_client import open_llm
from common.service import Service, run_service
from services.host.copies import Copies
from services.host.porter import Porter


async def serve(service: Service) -> None:
    home, section = service.home, service.config.host
    household = LiveConfig(home, service.config)
    service.report(model=None)
    async with AsyncExitStack() as stack:
        services = {
            str(name): await stack.enter_async_context(Requester(home, name))
            for name in section.services
            if name != "llm"
        }
        llm = await stack.enter_async_context(open_llm(home, LlmSection()))
        copies = Copies(home)
        porter = Porter(home, services, llm if "llm" in section.services else None, copies)
        at = Endpoint(section.listen.replace("localhost", "127.0.0.1"), section.port)
        door = stack.enter_context(
            KeyPair.of(home).door_at(at, lambda: household.config().host.allow)
        )
        worker = Worker(home, service.name, door=door)
        worker.on(CheckHost, porter.check)
        worker.on(AudioAhead, porter.hold)
        worker.on(TranscribeAhead, porter.transcribe)
        worker.on(Synthesise, porter.speak)
        worker.on(CallLlm, porter.call_llm)
        for kind in (Convert, Design, PrepareVoice):
            worker.on(kind, porter.hand_on)
        worker.on(PutVoiceFile, lambda request, _: asyncio.to_thread(copies.put, request))
        worker.on(KeepVoices, lambda request, _: asyncio.to_thread(copies.keep, request))
        await worker.serve(porter.keep_tidy(), guard_watchdog(home))


run_service("host", lambda service: asyncio.run(serve(service)))
