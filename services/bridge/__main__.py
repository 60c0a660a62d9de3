import asyncio
from collections.abc import Coroutine
from typing import Any

from common.bus.requester import Requester
from common.bus.worker import Worker
from common.config.live import LiveConfig
from common.service import Service, run_service
from services.bridge.house import House
from services.bridge.notes import Notes
from services.bridge.openai.app import serve_routes
from services.bridge.satellite.link import Satellite
from services.bridge.wyoming.server import WyomingServer


async def serve(service: Service) -> None:
    home, section = service.home, service.config.bridge
    async with Requester(home, "gateway") as gateway:
        house = House(gateway, LiveConfig(home, service.config), Notes(home))
        satellites = [Satellite(house, name, at) for name, at in section.satellites.items()]
        work: list[Coroutine[Any, Any, object]] = [one.stay_connected() for one in satellites]
        wyoming = WyomingServer(house, section)
        if section.wyoming:
            await wyoming.open()
            work.append(wyoming.advertise())
        if section.openai:
            work.append(serve_routes(house))
        service.report(model=None, url=wyoming.url)
        worker = Worker(home, service.name)
        worker.list_warnings = lambda: list(
            filter(None, [wyoming.problem, *(one.problem for one in satellites)])
        )
        await worker.serve(house.notes.keep_tidy(), *work)


run_service("bridge", lambda service: asyncio.run(serve(service)))
