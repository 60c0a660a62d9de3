"""Runs the host service: listens on an encrypted port, and proxies to the local services."""

import asyncio
from contextlib import AsyncExitStack

from common.bus.requester import Requester
from common.bus.watchdog_check import guard_watchdog
from common.bus.worker import Worker
from common.config.integrations import Endpoint
from common.config.live import LiveConfig
from common.config.settings import LlmSection
from common.config.watcher import watch_config
from common.hosts.keys import KeyPair
from common.messages import host
from common.messages.tts import Convert, Design, PrepareVoice, Synthesise
from common.network.llm_client import open_llm
from common.service import Service, run_service
from services.host.proxy import HostProxy
from services.host.voice_mirror import VoiceMirror


async def serve(service: Service) -> None:
    home, section = service.home, service.config.host
    live_config = LiveConfig(home, service.config)
    service.report(model=None)
    async with AsyncExitStack() as stack:
        services = {
            name: await stack.enter_async_context(Requester(home, name))
            for name in section.services
            if name != "llm"
        }
        llm = await stack.enter_async_context(open_llm(home, LlmSection()))
        mirror = VoiceMirror(home)
        proxy = HostProxy(home, services, llm if "llm" in section.services else None, mirror)
        at = Endpoint(section.listen.replace("localhost", "127.0.0.1"), section.port)
        remote = stack.enter_context(
            KeyPair.of(home).server_address(at, lambda: live_config.config().host.allow)
        )
        worker = Worker(home, service.name, remote=remote)
        worker.on(host.CheckHost, proxy.report_state)
        worker.on(host.AudioAhead, proxy.store_audio)
        worker.on(host.TranscribeAhead, proxy.transcribe)
        worker.on(Synthesise, proxy.speak)
        worker.on(host.CallLlm, proxy.call_llm)
        for kind in (Convert, Design, PrepareVoice):
            worker.on(kind, proxy.forward)
        worker.on(host.PutVoiceFile, lambda block, _: asyncio.to_thread(mirror.write_file, block))
        worker.on(host.KeepVoices, lambda request, _: asyncio.to_thread(mirror.keep_only, request))
        worker.list_warnings = live_config.warnings
        await worker.serve(proxy.expire_audio(), watch_config(live_config), guard_watchdog(home))


run_service("host", lambda service: asyncio.run(serve(service)))
