"""Serves the watchdog on the bus, with the status and restart requests of the owner's page."""

import asyncio

from common.bus.jobs import Job
from common.bus.requester import RequestFailed
from common.bus.worker import Worker
from common.messages.watchdog import CheckServices, Restart, ServicesState
from common.service import Service
from deploy.supervisor.config import reset_crash_count
from deploy.supervisor.status import read_status
from deploy.supervisor.supervisord import Supervisord
from deploy.watchdog.liveness import WatchdogTimeouts
from deploy.watchdog.monitor import record_exit, record_previous_exit
from deploy.watchdog.watchdog import Watchdog

_REPLY_S = 0.3  # lets the reply pass through the watchdog and the gateway before either is killed


async def serve(service: Service, timeouts: WatchdogTimeouts) -> None:
    home, supervisord = service.home, Supervisord(service.home)

    async def check(_request: CheckServices | Restart, _: Job) -> ServicesState:
        status = await read_status(home)
        return ServicesState(services=status.services, warnings=status.warnings)

    async def restart(request: Restart, job: Job) -> ServicesState:
        before = await check(request, job)
        if not (target := before.services.get(request.service)):
            names = ", ".join(before.services)
            raise RequestFailed("bad_request", f"There is no such service. Name one of: {names}.")
        if target.pid:
            record_exit(home, request.service, target.pid, "was restarted by the owner.")
        reset_crash_count(home, request.service)
        asyncio.get_running_loop().call_later(_REPLY_S, supervisord.restart, request.service)
        return before

    service.report(model=None)
    supervisord.resume()
    record_previous_exit(home, service.name)
    # Ask supervisord for the services, because the config may have been edited since `up`.
    watchdog = Watchdog(home, service.config, supervisord.programs(), timeouts)
    worker = Worker(home, service.name)
    worker.on(CheckServices, check)
    worker.on(Restart, restart)
    await worker.serve(*watchdog.tasks())
