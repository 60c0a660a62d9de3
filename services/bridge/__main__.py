"""Runs the bridge service."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from common.bus.requester import Requester
from common.bus.worker import Worker
from common.config.live import LiveConfig
from common.config.watcher import watch_config
from common.service import Service, run_service
from services.bridge.context import BridgeContext
from services.bridge.openai.app import serve_routes
from services.bridge.satellite.connector import SatelliteConnector
from services.bridge.state_store import StateStore
from services.bridge.wyoming.server import WyomingServer


async def serve(service: Service) -> None:
    home, section = service.home, service.config.bridge
    async with Requester(home, "gateway") as gateway:
        bridge = BridgeContext(gateway, LiveConfig(home, service.config), StateStore(home))
        satellites = [SatelliteConnector(bridge, *entry) for entry in section.satellites.items()]
        tasks: list[Coroutine[Any, Any, object]] = [one.stay_connected() for one in satellites]
        wyoming = WyomingServer(bridge, section)
        if section.wyoming:
            await wyoming.open()
            tasks.append(wyoming.advertise())
        if section.openai:
            tasks.append(serve_routes(bridge))
        service.report(model=None, url=wyoming.url)
        worker = Worker(home, service.name)
        parts: list[WyomingServer | SatelliteConnector] = [wyoming, *satellites]
        worker.list_warnings = lambda: [part.problem for part in parts if part.problem]
        await worker.serve(bridge.store.prune_forever(), watch_config(bridge.live_config), *tasks)


run_service("bridge", lambda service: asyncio.run(serve(service)))
