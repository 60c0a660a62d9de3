"""The watchdog as a service: its checks, and its answers to the owner's page."""

from common.bus.worker import Worker
from common.messages.watchdog import CheckServices, Restart
from common.service import Service
from deploy.supervisord import Supervisord
from deploy.watchdog.deaths import explain_restart
from deploy.watchdog.desk import Desk
from deploy.watchdog.rounds import Rounds
from deploy.watchdog.timeouts import Timeouts


async def serve(service: Service, timeouts: Timeouts) -> None:
    home, supervisord = service.home, Supervisord(service.home)
    service.report(model=None)
    supervisord.thaw()
    explain_restart(home, service.name)
    # What is running, and not what the config lists, which may have been edited since `up`.
    rounds = Rounds(home, service.config, supervisord.programs(), timeouts)
    worker, desk = Worker(home, service.name), Desk(home)
    worker.on(CheckServices, desk.check)
    worker.on(Restart, desk.restart)
    await worker.serve(*rounds.work())
