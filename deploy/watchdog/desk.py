"""What the owner's page asks of the watchdog, since the gateway starts and stops no process."""

import asyncio

from common.bus.jobs import Job
from common.bus.requester import RequestFailed
from common.messages.watchdog import CheckServices, Restart, ServicesState
from common.storage.home import Home
from deploy.status import read_status
from deploy.supervisord import Supervisord
from deploy.supervisord_config import streak_file
from deploy.watchdog.deaths import record_death

_REPLY_S = 0.3  # for the reply to pass through the watchdog and the gateway, either of which may go


class Desk:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._supervisord = Supervisord(home)

    async def check(self, _request: CheckServices | Restart, _: Job) -> ServicesState:
        status = await read_status(self._home)
        return ServicesState(services=status.services, warnings=status.warnings)

    async def restart(self, request: Restart, job: Job) -> ServicesState:
        before = await self.check(request, job)
        if not (service := before.services.get(request.service)):
            names = ", ".join(before.services)
            raise RequestFailed("bad_request", f"There is no such service. Name one of: {names}.")
        if service.pid:
            record_death(self._home, request.service, service.pid, "was restarted by the owner.")
        streak_file(self._home, request.service).unlink(missing_ok=True)
        asyncio.get_running_loop().call_later(_REPLY_S, self._supervisord.restart, request.service)
        return before
