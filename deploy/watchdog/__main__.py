import asyncio

from common.bus.worker import Worker
from common.service import Service, run_service
from deploy.watchdog.rounds import Rounds


async def serve(service: Service) -> None:
    service.report(model=None)
    await Worker(service.home, service.name).serve(*Rounds(service.home, service.config).work())


run_service("watchdog", lambda service: asyncio.run(serve(service)))
